//! The rows, by subject. The overloads of a name are tried in order.

mod buffers;
mod math;
mod pipeline;
mod rays;
mod textures;
mod waves;

use super::Row;

pub(super) const TABLES: [&[Row]; 7] =
    [math::ROWS, textures::METHODS, textures::LEGACY, buffers::ROWS, pipeline::ROWS, waves::ROWS, rays::ROWS];
