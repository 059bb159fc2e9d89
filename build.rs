//! Turns the cell bits in `goldchase.h` into Rust constants, so both languages share one definition.

use std::{env, error::Error, fs, path::Path};

const HEADER: &str = "vendor/libmap/goldchase.h";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={HEADER}");
    let header = fs::read_to_string(HEADER)?;
    let constants: String = header.lines().filter_map(constant).collect();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("cell.rs"), constants)?;
    Ok(())
}

/// Translates a line of the form `#define NAME VALUE /* meaning */`.
fn constant(line: &str) -> Option<String> {
    let (name, rest) = line.strip_prefix("#define ")?.split_once(' ')?;
    let (value, meaning) = rest.strip_suffix(" */")?.split_once(" /* ")?;
    Some(format!("/// {meaning}\npub const {name}: u8 = {value};\n"))
}
