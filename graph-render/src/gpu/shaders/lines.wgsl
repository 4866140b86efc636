// Lines. Appended to `plot.wgsl`. `tiles/line_texels.rs` defines the texel formats.
//
// Coverage is a function of the distance in pixels to the centre line, so joins and caps are round.

const SLOPE_UNITS_PER_ROW = 32.0;
const THICKNESS_UNITS_PER_ROW = 32.0;
const X_UNITS_PER_HALF_COLUMN = 10.0;
const SEGMENT_MASK_SHIFT = 24u;
const NARROW_FLAG = 0x20000000;
const RANGES_FLAG = 2;
const WIDE_REACH = 3.0;
const NARROW_REACH = 2.0;
const MAX_NOISE_ROWS = 3.5;
// A squared distance beyond any line radius.
const FAR = 1e6;

// Whether a pixel of a detailed line reads several texels. On llvmpipe a loop that runs once still
// doubles the shading time, unless the compiler can remove it.
override IS_WIDE = false;

// Returns the colour and the line radius. The highlighted line is drawn only by foreground cells:
// drawing it twice would thicken its edges.
fn get_line_lane(cell: CellInstance, band: u32) -> vec4f {
    let is_visible = cell.parameters.x != 0u || band != plot.highlighted_band;
    return vec4f(apply_dimming(load_color(band), band, band), select(-FAR, plot.line_radius, is_visible));
}

fn load_line_texel(index: i32) -> vec4i {
    return bitcast<vec4i>(textureLoad(height_texture, to_texel_coordinates(u32(index)), 0));
}

struct SmoothVaryings {
    @builtin(position) position: vec4f,
    // `CellCorner::x_mapping`, and the first texel.
    @location(0) @interpolate(flat, either) x_mapping: vec4f,
    // The pixel y of height 0, and the pixels per step, per unit of slope and per half unit of thickness.
    @location(1) @interpolate(flat, either) y_mapping: vec4f,
    // Lane 0 is in front.
    @location(2) @interpolate(flat, either) lane0: vec4f,
    @location(3) @interpolate(flat, either) lane1: vec4f,
    @location(4) @interpolate(flat, either) lane2: vec4f,
    @location(5) @interpolate(flat, either) lane3: vec4f,
}

// Returns the ratio of the noise that the pen spans to the noise in a column. The expected range of a
// polyline through n random samples is about n / (n + 1.5) of their amplitude.
fn get_thickness_factor(samples_per_column: f32) -> f32 {
    // A round pen spans less than its width. The constants were fitted to a supersampled polyline.
    let pen_columns = max(1.8 * plot.line_radius - 1.35, 0.0) * FIXED_POINT_ONE / f32(2 * plot.half_column_width);
    return clamp(pen_columns * (samples_per_column + 1.5) / (pen_columns * samples_per_column + 1.5), 0.0, 1.25);
}

@vertex
fn vs_smooth_lines(cell: CellInstance) -> SmoothVaryings {
    let thickness_scale = 0.5 * plot.pixels_per_row * get_thickness_factor(bitcast<f32>(cell.parameters.y));
    let noise_margin = MAX_NOISE_ROWS * max(thickness_scale - 0.5 * plot.pixels_per_row, 0.0);
    let corner = position_cell(cell, plot.line_radius * (1.0 + plot.pixels_per_step * f32(cell.extent.w)) + noise_margin);
    // Unused lanes repeat the band of lane 0.
    let is_used = cell.first_bands != cell.first_bands.xxxx;
    let unused = vec4f(0.0, 0.0, 0.0, -FAR);
    return SmoothVaryings(
        corner.position,
        vec4f(corner.x_mapping, f32(cell.first_texel)),
        vec4f(
            plot.baseline_y,
            plot.pixels_per_step,
            plot.pixels_per_row / SLOPE_UNITS_PER_ROW,
            thickness_scale / THICKNESS_UNITS_PER_ROW,
        ),
        get_line_lane(cell, cell.first_bands.x),
        select(unused, get_line_lane(cell, cell.first_bands.y), is_used.y),
        select(unused, get_line_lane(cell, cell.first_bands.z), is_used.z),
        select(unused, get_line_lane(cell, cell.first_bands.w), is_used.w),
    );
}

// Shades up to four lines, each as a straight segment in the pixel's own column.
@fragment
fn fs_smooth_lines(in: SmoothVaryings) -> @location(0) vec4f {
    let x = to_column_offset(in.position.x, in.x_mapping.xyz);
    let texel = load_line_texel(i32(in.x_mapping.w) + i32(x));
    let offsets = vec4f(texel & vec4i(0xffff)) * in.y_mapping.y + (in.position.y - in.y_mapping.x);
    let half_thicknesses = vec4f((texel >> vec4u(16u)) & vec4i(0xff)) * in.y_mapping.w;
    let rises = vec4f(texel >> vec4u(24u)) * in.y_mapping.z;
    let vertical_distances = abs(offsets + rises * (x - f32(i32(x)) - 0.5)) - half_thicknesses;
    let slopes = rises * in.x_mapping.z;
    let radii = vec4f(in.lane0.w, in.lane1.w, in.lane2.w, in.lane3.w);
    let coverage = saturate(radii - vertical_distances * inverseSqrt(slopes * slopes + 1.0));
    let weight0 = coverage.x;
    let weight1 = coverage.y * (1.0 - weight0);
    let weight2 = coverage.z * (1.0 - weight0 - weight1);
    let weight3 = coverage.w * (1.0 - weight0 - weight1 - weight2);
    let color = in.lane0.rgb * weight0 + in.lane1.rgb * weight1 + in.lane2.rgb * weight2 + in.lane3.rgb * weight3;
    return vec4f(color, weight0 + weight1 + weight2 + weight3);
}

struct DetailedVaryings {
    @builtin(position) position: vec4f,
    // `CellCorner::x_mapping` in half columns, and the first texel.
    @location(0) @interpolate(flat, either) x_mapping: vec4f,
    // The pixels per half column and per step, the pixel y of height 0, and the half columns on
    // either side of the pixel whose texels a wide line reads.
    @location(1) @interpolate(flat, either) scales: vec4f,
    @location(2) @interpolate(flat, either) lane: vec4f,
}

@vertex
fn vs_detailed_line(cell: CellInstance) -> DetailedVaryings {
    let corner = position_cell(cell, plot.line_radius);
    let lane = get_line_lane(cell, cell.first_bands.x);
    let x_mapping = corner.x_mapping * vec3f(1.0, 2.0, 2.0);
    // A pixel is up to 0.5 from the centre of its window.
    let reach = max(plot.line_radius * x_mapping.z - (NARROW_REACH - 0.5), 0.0);
    return DetailedVaryings(
        select(corner.position, vec4f(0.0, 0.0, 0.0, 1.0), lane.w < 0.0),
        vec4f(x_mapping, f32(cell.first_texel)),
        vec4f(1.0 / x_mapping.z, plot.pixels_per_step, plot.baseline_y, reach),
        lane,
    );
}

// The squared distances from a pixel to the nearest segments, as the bits of floats. Those order like
// integers, whose `min` is cheaper than one that must handle NaN.
struct Distances {
    any: u32,
    // Only steep segments that pass beside the pixel. On the left the distance is negative, so the nearest
    // one has the least bits as a signed integer, while on the right it has the least as an unsigned one.
    left: i32,
    right: u32,
}

const FAR_BITS = 0x49742400u;
const NO_SEGMENT = Distances(FAR_BITS, i32(FAR_BITS), FAR_BITS);

// Adds a segment whose nearest point is at `nearest`, relative to the pixel.
fn add_nearest_point(distances: Distances, nearest: vec2f, is_drawn: bool, is_beside: bool) -> Distances {
    let bits = select(FAR_BITS, bitcast<u32>(dot(nearest, nearest)), is_drawn);
    let side_bits = select(FAR_BITS, bits | (bitcast<u32>(nearest.x) & 0x80000000u), is_beside);
    return Distances(min(distances.any, bits), min(distances.left, bitcast<i32>(side_bits)), min(distances.right, side_bits));
}

fn add_segment(distances: Distances, start: vec2f, end: vec2f, is_drawn: bool) -> Distances {
    let direction = end - start;
    let t = -dot(start, direction) / (dot(direction, direction) + 1e-9);
    let clamped = saturate(t);
    let is_beside = (t == clamped) & (abs(direction.y) > 2.0 * direction.x);
    return add_nearest_point(distances, start + direction * clamped, is_drawn, is_beside);
}

// Adds the segments of a polyline texel. `origin` is the window's centre at height 0, relative to the
// pixel, and `scale` is the pixels per half column and per step.
fn add_polyline(previous: Distances, texel: vec4i, origin: vec2f, scale: vec2f, max_segments: i32) -> Distances {
    let reach = select(WIDE_REACH, NARROW_REACH, (texel.w & NARROW_FLAG) != 0) * scale.x;
    let x_units = (vec4i(texel.w) >> vec4u(0u, 6u, 12u, 18u)) & vec4i(0x3f);
    let xs = vec4f(x_units) * (scale.x / X_UNITS_PER_HALF_COLUMN) + (origin.x - WIDE_REACH * scale.x);
    let even_ys = vec3f(texel.xyz & vec3i(0xffff)) * scale.y + origin.y;
    let odd_ys = vec3f((texel.xyz >> vec3u(16u)) & vec3i(0xffff)) * scale.y + origin.y;
    let mask = texel.w >> SEGMENT_MASK_SHIFT;
    var distances = add_segment(previous, vec2f(origin.x - reach, even_ys.x), vec2f(xs.x, odd_ys.x), (mask & 1) != 0);
    distances = add_segment(distances, vec2f(xs.x, odd_ys.x), vec2f(xs.y, even_ys.y), (mask & 2) != 0);
    if max_segments > 2 {
        distances = add_segment(distances, vec2f(xs.y, even_ys.y), vec2f(xs.z, odd_ys.y), (mask & 4) != 0);
    }
    if max_segments > 3 {
        distances = add_segment(distances, vec2f(xs.z, odd_ys.y), vec2f(xs.w, even_ys.z), (mask & 8) != 0);
        distances = add_segment(distances, vec2f(xs.w, even_ys.z), vec2f(origin.x + reach, odd_ys.z), (mask & 16) != 0);
    }
    return distances;
}

// Adds one channel of a range texel. `centre` is the middle of its half column at height 0. A range is so
// narrow that its nearest point is taken to be the one whose y is nearest.
fn add_range(distances: Distances, channel: i32, centre: vec2f, scale: vec2f) -> Distances {
    let maximum = (channel >> 16u) & 0xffff;
    let minimum = channel & 0xffff;
    let run = f32((channel & 1) - (maximum & 1)) * scale.x;
    let rise = f32(maximum - minimum) * scale.y + 1e-6;
    let bottom = f32(minimum) * scale.y + centre.y;
    let t = -bottom / rise;
    let clamped = saturate(t);
    let nearest = vec2f(centre.x + run * (clamped - 0.5), bottom + rise * clamped);
    return add_nearest_point(distances, nearest, maximum != 0, (t == clamped) & (rise > 2.0 * abs(run)));
}

fn add_ranges(previous: Distances, texel: vec4i, origin: vec2f, scale: vec2f) -> Distances {
    let xs = vec4f(-1.5, -0.5, 0.5, 1.5) * scale.x + origin.x;
    var distances = add_range(previous, texel.x, vec2f(xs.x, origin.y), scale);
    distances = add_range(distances, texel.y, vec2f(xs.y, origin.y), scale);
    distances = add_range(distances, texel.z, vec2f(xs.z, origin.y), scale);
    return add_range(distances, texel.w, vec2f(xs.w, origin.y), scale);
}

// Shades one line from the windows that cover the line radius around the pixel.
// `max_segments` and `has_ranges` are constants that limit the texel formats.
fn shade_detailed_line(in: DetailedVaryings, max_segments: i32, has_ranges: bool) -> vec4f {
    let x = to_column_offset(in.position.x, in.x_mapping.xyz);
    let reach = select(0.0, in.scales.w, IS_WIDE);
    let last_border = floor(x + 0.5 + reach);
    var border = floor(x + 0.5 - reach);
    var distances = NO_SEGMENT;
    loop {
        let texel = load_line_texel(i32(in.x_mapping.w + border));
        let origin = vec2f((border - x) * in.scales.x, in.position.y - in.scales.z);
        if has_ranges && (max_segments == 0 || (texel.x & RANGES_FLAG) != 0) {
            distances = add_ranges(distances, texel, origin, in.scales.xy);
        } else {
            distances = add_polyline(distances, texel, origin, in.scales.xy, max_segments);
        }
        continuing {
            let is_last = !IS_WIDE || border >= last_border;
            border = min(border + 2.0 * NARROW_REACH, last_border);
            break if is_last;
        }
    }
    // Steep segments on opposite sides cover opposite parts of the pixel, so their coverage adds.
    let left = select(FAR, -bitcast<f32>(distances.left), distances.left < 0);
    let coverages = saturate(in.lane.w - sqrt(vec3f(bitcast<f32>(distances.any), left, bitcast<f32>(distances.right))));
    let coverage = min(max(coverages.x, coverages.y + coverages.z), 1.0);
    return vec4f(in.lane.rgb * coverage, coverage);
}

// Each format has its own entry point, because some software rasterisers execute both sides of
// every branch.
@fragment
fn fs_two_segment_line(in: DetailedVaryings) -> @location(0) vec4f {
    return shade_detailed_line(in, 2, false);
}

@fragment
fn fs_three_segment_line(in: DetailedVaryings) -> @location(0) vec4f {
    return shade_detailed_line(in, 3, false);
}

@fragment
fn fs_five_segment_line(in: DetailedVaryings) -> @location(0) vec4f {
    return shade_detailed_line(in, 5, false);
}

@fragment
fn fs_range_line(in: DetailedVaryings) -> @location(0) vec4f {
    return shade_detailed_line(in, 0, true);
}

@fragment
fn fs_mixed_line(in: DetailedVaryings) -> @location(0) vec4f {
    return shade_detailed_line(in, 5, true);
}
