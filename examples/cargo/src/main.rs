const PIXEL_SHADER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lit.frag.spv"));

fn main() {
    println!("{} bytes of SPIR-V", PIXEL_SHADER.len());
}
