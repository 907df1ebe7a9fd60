//! Takes the one form of the wasm-bindgen command line that the build uses, so that the build can run either program.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

const USAGE: &str =
    "usage: wasm-bindgen-web FILE --target web --omit-default-module-path --out-dir DIR --out-name NAME";

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match args[..] {
        ["--version"] => println!("wasm-bindgen-web {}", env!("CARGO_PKG_VERSION")),
        [input, "--target", "web", "--omit-default-module-path", "--out-dir", folder, "--out-name", name] => {
            let mut bindgen = Bindgen::new();
            bindgen.input_path(input).web(true)?.typescript(true).omit_default_module_path(true);
            bindgen.out_name(name).generate(folder)?;
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
