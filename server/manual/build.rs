//! Embeds the pages of examples, as pairs of a path under `tests/rules` and its text.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("../../tests/rules");
    println!("cargo::rerun-if-changed=../../tests/rules");
    let mut pages = Vec::new();
    for entry in walkdir::WalkDir::new(&folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "md") {
            let name = path.strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
            pages.push((name, std::fs::read_to_string(&path)?.replace('\r', "")));
        }
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("pages.rs"), format!("&{pages:?}"))?)
}
