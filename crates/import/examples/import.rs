//! `import TABLES CHECKOUT...` regenerates the name lists; `import --text OUT TABLES CHECKOUT...` writes descriptions.

use std::path::Path;

fn main() -> Result<(), String> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let files = match &arguments[..] {
        [flag, out, tables, checkouts @ ..] if flag == "--text" => {
            libpfm_import::write_descriptions(checkouts, Path::new(tables), Path::new(out))
        }
        [tables, checkouts @ ..] => libpfm_import::regenerate(checkouts, Path::new(tables)),
        [] => return Err("usage: import [--text OUT] TABLES CHECKOUT...".to_owned()),
    };
    println!("{} files", files.map_err(|error| error.to_string())?.len());
    Ok(())
}
