// Declarations shared by `bands.wgsl` and `lines.wgsl`. `tiles/mod.rs` describes the geometry.
//
// Instances give x in half columns that wrap at 32 bits, and y in rows or steps, so panning and
// rescaling change only the uniform.

struct PlotUniform {
    // Bands other than the highlighted one are mixed with rgb, by the factor a.
    dimming: vec4f,
    // For a stack that grows downwards, y is positive here and every pixel y below is negated.
    pixel_to_clip: vec2f,
    // The pixel y of height 0.
    baseline_y: f32,
    pixels_per_row: f32,
    // A half column near the plot, then its left border and its width in fixed-point pixels.
    anchor_half_column: i32,
    anchor_x: i32,
    half_column_width: i32,
    highlighted_band: u32,
    // The size of one unit of a cell's 16-bit heights.
    pixels_per_step: f32,
    // Half the line width plus the half pixel of anti-aliasing.
    line_radius: f32,
    // The pixel y of the plot's top and bottom.
    top: f32,
    bottom: f32,
}

const FIXED_POINT_BITS = 14u;
const FIXED_POINT_ONE = 16384.0;
// log2 of the width of a `GrowableTexture`.
const TEXTURE_WIDTH_BITS = 11u;
const NO_HIGHLIGHT = 0xffffffffu;

@group(0) @binding(0) var<uniform> plot: PlotUniform;
@group(0) @binding(1) var color_table: texture_2d<f32>;
@group(1) @binding(0) var height_texture: texture_2d<u32>;

fn to_texel_coordinates(index: u32) -> vec2i {
    return vec2i(vec2u(index & ((1u << TEXTURE_WIDTH_BITS) - 1u), index >> TEXTURE_WIDTH_BITS));
}

fn load_color(band: u32) -> vec3f {
    return textureLoad(color_table, to_texel_coordinates(band), 0).rgb;
}

fn apply_dimming(color: vec3f, first_band: u32, last_band: u32) -> vec3f {
    let band = plot.highlighted_band;
    let is_undimmed = band == NO_HIGHLIGHT || (first_band <= band && band <= last_band);
    return mix(color, plot.dimming.rgb, select(plot.dimming.a, 0.0, is_undimmed));
}

fn to_fixed_point_x(half_column: i32) -> i32 {
    return (half_column - plot.anchor_half_column) * plot.half_column_width + plot.anchor_x;
}

// Returns the left side of the first pixel whose centre is at or right of `fixed_point_x`.
fn snap_to_pixel(fixed_point_x: i32) -> f32 {
    return f32((fixed_point_x + i32(FIXED_POINT_ONE) / 2 - 1) >> FIXED_POINT_BITS);
}

// The factor from a pixel y of the attachment to one of `plot`.
fn get_y_sign() -> f32 {
    return -sign(plot.pixel_to_clip.y);
}

fn to_clip_space(x: f32, y: f32) -> vec4f {
    return vec4f(vec2f(x, y) * plot.pixel_to_clip + vec2f(-1.0, 1.0), 0.0, 1.0);
}

struct CellInstance {
    @builtin(vertex_index) corner: u32,
    @location(0) half_column: i32,
    @location(1) first_texel: u32,
    // Bottom and top in steps, the column count, and the largest slope of a line.
    @location(2) extent: vec4u,
    @location(3) first_bands: vec4u,
    @location(4) parameters: vec4u,
}

struct CellCorner {
    position: vec4f,
    // The cell's left pixel, the column offset at that pixel, and the columns per pixel.
    x_mapping: vec3f,
}

// Positions a corner of `cell`, extended by `margin` pixels at the top and bottom.
fn position_cell(cell: CellInstance, margin: f32) -> CellCorner {
    let fixed_point_x = to_fixed_point_x(cell.half_column);
    let left = snap_to_pixel(fixed_point_x);
    let right = snap_to_pixel(fixed_point_x + 2 * i32(cell.extent.z) * plot.half_column_width);
    let is_bottom = (cell.corner & 2u) != 0u;
    let height = f32(select(cell.extent.y, cell.extent.x, is_bottom));
    let y = plot.baseline_y - plot.pixels_per_step * height + select(-margin, margin, is_bottom);
    let columns_per_pixel = FIXED_POINT_ONE / f32(2 * plot.half_column_width);
    // The extra 0.5 keeps a pixel centre that is exactly on a column border from rounding either way.
    let offset = (f32((i32(left) << FIXED_POINT_BITS) - fixed_point_x) + 0.5) / FIXED_POINT_ONE * columns_per_pixel;
    let position = to_clip_space(select(left, right, (cell.corner & 1u) != 0u), clamp(y, plot.top, plot.bottom));
    return CellCorner(position, vec3f(left, offset, columns_per_pixel));
}

// Returns the offset of `pixel_x` from the cell's left side, in columns.
fn to_column_offset(pixel_x: f32, x_mapping: vec3f) -> f32 {
    return (pixel_x - x_mapping.x) * x_mapping.z + x_mapping.y;
}
