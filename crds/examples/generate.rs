//! Writes the CRDs and the JSON Schemas into the repository.

use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for (name, text) in connectflow_crds::generated::files() {
        let path = repository.join(&name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)?;
        println!("{name}");
    }
    Ok(())
}
