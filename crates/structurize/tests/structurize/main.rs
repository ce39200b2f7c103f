//! Tests of the structurizer through its public interface.

mod notation;
mod shapes;
mod walks;
