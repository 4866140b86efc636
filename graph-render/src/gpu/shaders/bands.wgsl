// Stacked bands. Appended to `plot.wgsl`.

// An edge fades over 1 + EDGE_SOFTNESS * |slope| pixels of y: about one pixel along its normal.
const EDGE_SOFTNESS = 0.7;

fn get_band_range_color(first_band: u32, last_band: u32) -> vec3f {
    return apply_dimming((load_color(first_band) + load_color(last_band)) * 0.5, first_band, last_band);
}

struct TrapezoidInstance {
    @builtin(vertex_index) corner: u32,
    @location(0) x: vec2i,
    @location(1) top: vec2f,
    @location(2) bottom: vec2f,
    @location(3) bands: vec2u,
}

struct OpaqueVaryings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec3f,
}

// An opaque trapezoid is moved down by half a pixel, out of the anti-aliased edge above it.
@vertex
fn vs_opaque_trapezoid(instance: TrapezoidInstance) -> OpaqueVaryings {
    let is_right = (instance.corner & 1u) != 0u;
    let edge = select(instance.top, instance.bottom, (instance.corner & 2u) != 0u);
    let x = snap_to_pixel(to_fixed_point_x(select(instance.x.x, instance.x.y, is_right)));
    let y = plot.baseline_y + 0.5 - plot.pixels_per_row * select(edge.x, edge.y, is_right);
    return OpaqueVaryings(to_clip_space(x, y), get_band_range_color(instance.bands.x, instance.bands.y));
}

@fragment
fn fs_opaque_trapezoid(in: OpaqueVaryings) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}

struct EdgeVaryings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec3f,
    // Coverage is `dot(plane.xy, pixel - (plane.z, 0)) + plane.w`.
    @location(1) @interpolate(flat, either) plane: vec4f,
    // Half a pixel above the highest and the lowest point of the edge, and `get_y_sign()`.
    @location(2) @interpolate(flat, either) y_limits: vec3f,
}

@vertex
fn vs_edge_trapezoid(instance: TrapezoidInstance) -> EdgeVaryings {
    let x = vec2f(snap_to_pixel(to_fixed_point_x(instance.x.x)), snap_to_pixel(to_fixed_point_x(instance.x.y)));
    let top = plot.baseline_y - plot.pixels_per_row * instance.top;
    let bottom = plot.baseline_y + 0.5 - plot.pixels_per_row * instance.bottom;
    let slope = (top.y - top.x) / max(x.y - x.x, 1.0);
    let fade = 1.0 + EDGE_SOFTNESS * abs(slope);
    let y = select(top - 0.5 * fade, bottom, (instance.corner & 2u) != 0u);
    let corner = select(vec2f(x.x, y.x), vec2f(x.y, y.y), (instance.corner & 1u) != 0u);
    let plane = vec4f(-slope / fade, get_y_sign() / fade, x.x, 0.5 - top.x / fade);
    let y_limits = vec3f(min(top.x, top.y) - 0.5, max(top.x, top.y) - 0.5, get_y_sign());
    let color = get_band_range_color(instance.bands.x, instance.bands.y);
    return EdgeVaryings(to_clip_space(corner.x, corner.y), color, plane, y_limits);
}

@fragment
fn fs_edge_trapezoid(in: EdgeVaryings) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let unclamped = in.plane.x * (pixel.x - in.plane.z) + in.plane.y * pixel.y + in.plane.w;
    // A steep edge fades over many pixels of y, but must not extend past its endpoints.
    let y = pixel.y * in.y_limits.z;
    let coverage = saturate(min(max(unclamped, y - in.y_limits.y), y - in.y_limits.x));
    return vec4f(in.color * coverage, coverage);
}

struct BandCellVaryings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) x_mapping: vec3f,
    // The pixel y of height 0, the steps per pixel upwards, and their magnitude.
    @location(1) @interpolate(flat, either) y_mapping: vec3f,
    // A band cell's texels are in one row of the texture.
    @location(2) @interpolate(flat, either) first_texel: vec2i,
    // Lanes 0 to 2 hold the difference between their colour and that of the lane above.
    @location(3) @interpolate(flat, either) color0: vec3f,
    @location(4) @interpolate(flat, either) color1: vec3f,
    @location(5) @interpolate(flat, either) color2: vec3f,
    @location(6) @interpolate(flat, either) color3: vec3f,
}

@vertex
fn vs_band_cell(cell: CellInstance) -> BandCellVaryings {
    let corner = position_cell(cell, 0.52);
    let color0 = get_band_range_color(cell.first_bands.x, cell.parameters.x);
    let color1 = get_band_range_color(cell.first_bands.y, cell.parameters.y);
    let color2 = get_band_range_color(cell.first_bands.z, cell.parameters.z);
    let color3 = get_band_range_color(cell.first_bands.w, cell.parameters.w);
    return BandCellVaryings(
        corner.position,
        corner.x_mapping,
        vec3f(get_y_sign() * plot.baseline_y, vec2f(get_y_sign(), 1.0) / plot.pixels_per_step),
        to_texel_coordinates(cell.first_texel),
        color0 - color1,
        color1 - color2,
        color2 - color3,
        color3,
    );
}

@fragment
fn fs_band_cell(in: BandCellVaryings) -> @location(0) vec4f {
    let x = to_column_offset(in.position.x, in.x_mapping);
    let texel = textureLoad(height_texture, vec2i(in.first_texel.x + i32(x), in.first_texel.y), 0);
    // The slopes times 65536. The heights in the low halves add less than one step.
    let scaled_slopes = vec4f(bitcast<vec4i>(texel));
    let pixel_height = (in.y_mapping.x - in.position.y) * in.y_mapping.y;
    let offset_from_centre = (x - f32(i32(x)) - 0.5) / 65536.0;
    let distances = vec4f(bitcast<vec4i>(texel & vec4u(0xffffu))) - pixel_height + scaled_slopes * offset_from_centre;
    let fades = abs(scaled_slopes) * (in.x_mapping.z * (EDGE_SOFTNESS / 65536.0)) + in.y_mapping.z;
    let unclamped = max(distances / fades + 0.5, vec4f(0.0));
    // The fraction of the pixel below each edge.
    let below3 = min(unclamped.w, 1.0);
    let below2 = min(unclamped.z, below3);
    let below1 = min(unclamped.y, below2);
    let below0 = min(unclamped.x, below1);
    return vec4f(in.color3 * below3 + in.color2 * below2 + in.color1 * below1 + in.color0 * below0, below3);
}
