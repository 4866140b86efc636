mod data;
mod file;
mod pictures;

use costgraph_core::export::{Export, Format};

fn export_bytes(export: &Export<'_>, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    export.write(format, &mut bytes).unwrap();
    bytes
}

fn export_text(export: &Export<'_>, format: Format) -> String {
    String::from_utf8(export_bytes(export, format)).unwrap()
}
