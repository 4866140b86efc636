// A rotating cube, generated from the vertex index.

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

fn rotate(point: vec3f, seconds: f32) -> vec3f {
    let a = 0.7 * seconds;
    let b = 0.45 * seconds + 0.5;
    let yawed = vec3f(cos(a) * point.x + sin(a) * point.z, point.y, cos(a) * point.z - sin(a) * point.x);
    return vec3f(yawed.x, cos(b) * yawed.y - sin(b) * yawed.z, cos(b) * yawed.z + sin(b) * yawed.y);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) milliseconds: u32) -> Vertex {
    var square = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1));
    let side = select(1.0, -1.0, index >= 18u);
    var point = vec3f(square[index % 6u] * vec2f(side, 1.0), side);
    var normal = vec3f(0.0, 0.0, side);
    for (var axis = 0u; axis < index / 6u % 3u; axis++) {
        point = point.zxy;
        normal = normal.zxy;
    }
    let seconds = f32(milliseconds) / 1000.0;
    let position = rotate(point, seconds);
    let light = 0.15 + 0.85 * max(dot(rotate(normal, seconds), vec3f(-0.36, 0.48, 0.8)), 0.0);
    return Vertex(vec4f(3.0 * position.xy, 1.0, 5.5 - position.z), light * (0.35 + 0.25 * point));
}

@fragment
fn fragment(input: Vertex) -> @location(0) vec4f {
    return vec4f(input.color, 1.0);
}
