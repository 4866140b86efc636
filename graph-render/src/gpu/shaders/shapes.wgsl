// Rounded rectangles and glyphs. Their sides are on whole pixels, so only the corners of a rounded
// rectangle need anti-aliasing, and a glyph needs no filtering.

struct ShapeUniform {
    pixel_to_clip: vec2f,
    // 1 if shaders write linear light.
    is_linear: u32,
    padding: u32,
}

// The kinds of `ShapeFill`.
const ROUNDED = 0u;
const MASK = 1u;
const RADIUS_UNITS_PER_PIXEL = 256.0;

@group(0) @binding(0) var<uniform> shape: ShapeUniform;
// The glyph atlas, or the band layer.
@group(0) @binding(1) var image: texture_2d<f32>;

struct ShapeVaryings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    // The rectangle between the centres of the corner arcs.
    @location(1) @interpolate(flat, either) inner_rect: vec4f,
    // The offset from a pixel to its texel, the corner radius and the kind.
    @location(2) @interpolate(flat, either) parameters: vec4f,
}

fn decode_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

@vertex
fn vs_shape(
    @builtin(vertex_index) corner: u32,
    @location(0) rect: vec4f,
    @location(1) color: vec4f,
    @location(2) fill: u32,
) -> ShapeVaryings {
    let pixel = select(rect.xy, rect.zw, vec2((corner & 1u) != 0u, (corner & 2u) != 0u));
    let kind = fill >> 30u;
    let radius = max(select(0.0, f32(fill) / RADIUS_UNITS_PER_PIXEL, kind == ROUNDED), 0.5);
    let texel = vec2f(vec2u(fill, fill >> 15u) & vec2u(0x7fffu));
    return ShapeVaryings(
        vec4f(pixel * shape.pixel_to_clip + vec2f(-1.0, 1.0), 0.0, 1.0),
        vec4f(select(color.rgb, decode_srgb(color.rgb), shape.is_linear != 0u) * color.a, color.a),
        rect + vec4f(radius, radius, -radius, -radius),
        vec4f(texel - rect.xy, radius, f32(kind)),
    );
}

fn get_rounded_coverage(in: ShapeVaryings) -> f32 {
    let offset = max(max(in.inner_rect.xy - in.position.xy, in.position.xy - in.inner_rect.zw), vec2f(0.0));
    return saturate(in.parameters.z + 0.5 - length(offset));
}

fn load_image_texel(in: ShapeVaryings) -> vec4f {
    return textureLoad(image, vec2i(in.position.xy + in.parameters.xy), 0);
}

@fragment
fn fs_rounded(in: ShapeVaryings) -> @location(0) vec4f {
    return in.color * get_rounded_coverage(in);
}

@fragment
fn fs_image(in: ShapeVaryings) -> @location(0) vec4f {
    return in.color * load_image_texel(in);
}

@fragment
fn fs_any_shape(in: ShapeVaryings) -> @location(0) vec4f {
    let texel = load_image_texel(in);
    let glyph = select(texel, texel.aaaa, in.parameters.w == f32(MASK));
    return in.color * select(glyph, vec4f(get_rounded_coverage(in)), in.parameters.w == f32(ROUNDED));
}
