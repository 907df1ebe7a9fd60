//! The table at the top of `mod.rs` is true.

use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};

fn files_of(module: &Path) -> Vec<PathBuf> {
    match read_dir(module) {
        Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![module.with_extension("rs")],
    }
}

#[test]
fn a_module_imports_only_from_the_layers_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/detect");
    let index = read_to_string(root.join("mod.rs")).unwrap();
    let first_cells = index.lines().filter(|line| line.starts_with("//! | `")).filter_map(|row| row.split('|').nth(1));
    let layers: Vec<Vec<&str>> = first_cells.map(|cell| cell.split('`').skip(1).step_by(2).collect()).collect();
    assert_eq!(layers.concat().len(), index.matches("\nmod ").count() - 1, "each module but the tests has a row");

    for (at, layer) in layers.iter().enumerate() {
        let below = [layers[at + 1..].concat(), vec!["detection"]].concat();
        for file in layer.iter().flat_map(|module| files_of(&root.join(module))) {
            let source = read_to_string(&file).unwrap();
            let code = source.split("\nmod tests {").next().unwrap();
            assert!(file.parent() != Some(&root) || !code.contains("super::"), "{file:?} hides an import");
            for path in code.split("crate::detect::").skip(1) {
                let end = if path.starts_with('{') { path.find('}') } else { path.find([':', ';']) };
                for module in path.split_at(end.unwrap()).0.trim_start_matches('{').split(", ") {
                    assert!(below.contains(&module), "{file:?} imports {module}");
                }
            }
        }
    }
}
