// The Hack screen, as rows of 16-bit words.
@group(0) @binding(0) var screen: texture_2d<u32>;
@group(0) @binding(1) var<uniform> look: Look;

struct Look {
    // The picture's left edge, top edge and scale, in the window's pixels.
    placement: vec4<u32>,
    ink: vec4<f32>,
    paper: vec4<f32>,
}

// One triangle that covers the window.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn shade(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = (position.xy - vec2<f32>(look.placement.xy)) / f32(look.placement.z);
    let x = u32(pixel.x);
    let word = vec2(x / 16u, u32(pixel.y));
    if any(pixel < vec2(0.0)) || any(word >= textureDimensions(screen)) {
        return vec4(0.0, 0.0, 0.0, 1.0);
    }
    let bit = (textureLoad(screen, word, 0).r >> (x % 16u)) & 1u;
    return select(look.paper, look.ink, bit == 1u);
}
