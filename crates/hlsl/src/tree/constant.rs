//! Scalar constants.

/// One component of a constant. Its type is that of the place that holds it, and says how many of
/// its bits count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    Integer(i64),
    Float(f64),
}
