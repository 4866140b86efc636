//! The host's font, and band opacity.

use costgraph_render::{
    FontData, Mode, PrepareError, Profile, Rect, Renderer, Style, Target, View, synthetic::Scene, wgpu::TextureFormat,
};

use crate::{GPU, RenderFixture, count_differing_pixels, get_pixel};

fn try_prepare(style: &Style) -> Result<(), PrepareError> {
    let RenderFixture { mut graph, mut renderer, viewport, .. } = RenderFixture::new(100, 100);
    graph.prepare(&mut renderer, &Profile::new(), &View::new(), style, viewport)
}

#[test]
fn text_uses_the_host_font_even_if_its_family_is_already_loaded() {
    let (profile, mut fixture) = (Scene::new(4, 50).profile().unwrap(), RenderFixture::new(600, 300));
    let default = fixture.draw(&profile, &View::new());
    for bytes in [dejavu::sans::bold(), dejavu::serif::regular()] {
        fixture.style.font = Some(FontData::new(bytes));
        let image = fixture.draw(&profile, &View::new());
        assert!(count_differing_pixels(&image, &default, 60) > 300);
        assert_eq!(count_differing_pixels(&image, &fixture.draw_uncached(&profile, &View::new()), 0), 0);
    }
    fixture.style.font = None;
    assert_eq!(count_differing_pixels(&fixture.draw(&profile, &View::new()), &default, 0), 0);
}

#[test]
fn glyphs_that_the_host_font_lacks_come_from_the_embedded_font() {
    // DejaVu Serif has no Hebrew.
    let mut fixture = RenderFixture::new(400, 200);
    fixture.style.font = Some(FontData::new(dejavu::serif::regular()));
    let [first, second] = ["אבגדה", "םןסעף"].map(|title| fixture.draw(&Profile::new().with_title(title), &View::new()));
    assert!(count_differing_pixels(&first, &second, 60) > 50);
}

#[test]
fn a_renderer_can_have_another_default_font() {
    let (profile, mut fixture) = (Scene::new(4, 50).profile().unwrap(), RenderFixture::new(600, 300));
    let (font, target) = (FontData::new(dejavu::serif::regular()), fixture.renderer.target());
    fixture.style.font = Some(font.clone());
    let expected = fixture.draw(&profile, &View::new());

    let create_renderer = |font| Renderer::with_default_font(&GPU.device, &GPU.queue, target, &font);
    (fixture.renderer, fixture.style.font) = (create_renderer(font).unwrap(), None);
    assert_eq!(count_differing_pixels(&fixture.draw(&profile, &View::new()), &expected, 0), 0);
    assert_eq!(create_renderer(FontData::new(&b"not a font"[..])).err(), Some(PrepareError::InvalidFont));
}

#[test]
fn an_invalid_font_or_opacity_is_an_error() {
    for bytes in [&b""[..], b"not a font", &dejavu::sans::bold()[..200]] {
        let style = Style { font: Some(FontData::new(bytes)), ..Style::default() };
        assert_eq!(try_prepare(&style), Err(PrepareError::InvalidFont));
    }
    for band_opacity in [-0.1, 1.1, f32::NAN] {
        let result = try_prepare(&Style { band_opacity, ..Style::default() });
        std::assert_matches!(result, Err(PrepareError::InvalidSetting(error)) if error.setting == "Style::band_opacity");
    }
}

#[test]
fn band_opacity_scales_every_pixel_equally() {
    let multisampled = Target::new(TextureFormat::Bgra8Unorm).with_samples(4).with_depth(TextureFormat::Depth32Float);
    let mut fixtures = [RenderFixture::new(500, 200), RenderFixture::with_target(&GPU, multisampled, 500, 200)];
    for fixture in &mut fixtures {
        fixture.style.bare = true;
        fixture.viewport = (fixture.viewport.with_rect(Rect::new(33.0, 17.0, 600.0, 170.0)))
            .with_clip(Rect::new(50.0, 30.0, 400.0, 170.0));
    }
    for (scene, mode) in [(Scene::new(9, 8), Mode::Stacked), (Scene::new(40, 900), Mode::Percent)] {
        let (profile, view) = (scene.profile().unwrap(), View::new().with_mode(mode));
        let style = fixtures[0].style.clone();
        let opaque = fixtures[0].draw(&profile, &view);
        assert_eq!(get_pixel(&opaque, 200, 180).a, 255);
        for fixture in &mut fixtures {
            fixture.style = Style { band_opacity: 0.4, ..style.clone() };
            let translucent = fixture.draw(&profile, &view);
            let mut expected = opaque.clone();
            expected.rgba.iter_mut().for_each(|channel| *channel = (f32::from(*channel) * 0.4).round() as u8);
            assert_eq!(count_differing_pixels(&translucent, &expected, 3), 0, "{scene}");
            fixture.style = style.clone();
        }
    }
}
