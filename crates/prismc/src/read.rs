//! A compiled shader to IR, by the reader of its format.

use prismc_base::Result;
use prismc_ir::Module;

use crate::{Format, Options};

/// `dump` receives the input's graph, if the options ask for that.
pub(crate) fn read(format: Format, bytes: &[u8], options: &Options, dump: &mut String) -> Result<Module> {
    let _ = (bytes, options, dump);
    Err(format.left_out("reading"))
}
