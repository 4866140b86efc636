//! The panels' fonts.

use std::sync::{Arc, LazyLock};

use egui::{
    FontData, FontDefinitions, FontFamily,
    epaint::text::{FallbackRequest, FontInsert},
};

/// Scanning the system's fonts is slow, so it is deferred until a glyph is missing.
static SYSTEM_FONTS: LazyLock<fontdb::Database> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts
});

/// Installs the graphs' font, with system fonts as a fallback for missing glyphs.
pub fn install(ctx: &egui::Context) {
    const NAME: &str = "DejaVu Sans";
    let mut fonts = FontDefinitions::default();
    fonts.font_data.insert(NAME.into(), FontData::from_static(dejavu::sans::regular()).into());
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, NAME.into());
    ctx.set_fonts(fonts);
    ctx.add_font_provider(Arc::new(find_fallback_font));
}

fn find_fallback_font(request: &FallbackRequest<'_>) -> Option<FontInsert> {
    let missing_char = request.cluster.chars().next().filter(|char| !char.is_control())?;
    let mut faces: Vec<_> = SYSTEM_FONTS.faces().filter(|face| face.style == fontdb::Style::Normal).collect();
    faces.sort_by_key(|face| {
        (face.weight.0.abs_diff(fontdb::Weight::NORMAL.0), !face.post_script_name.contains("Sans"))
    });
    faces.into_iter().find_map(|face| {
        let data = SYSTEM_FONTS.with_face_data(face.id, |bytes, index| {
            ttf_parser::Face::parse(bytes, index).ok()?.glyph_index(missing_char)?;
            Some(FontData::from_blob(Arc::new(bytes.to_vec()), index))
        })??;
        Some(FontInsert { name: face.post_script_name.clone(), data, families: Vec::new() })
    })
}
