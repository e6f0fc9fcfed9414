//! Draws on the GPU, which unpacks and scales the screen's words itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pollster::block_on;
use wgpu::CurrentSurfaceTexture;
use winit::dpi::PhysicalSize;
use winit::window::Window;

use crate::canvas::{Frame, Placement};
use crate::picture::{HEIGHT, Picture, WIDTH};

const WORDS: wgpu::Extent3d = wgpu::Extent3d {
    width: hack_platform::ROW_WORDS as u32,
    height: HEIGHT,
    depth_or_array_layers: 1,
};

pub(crate) struct Gpu {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    /// The size that the surface is known to suit.
    configured: Option<PhysicalSize<u32>>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    has_failed: Arc<AtomicBool>,
    pipeline: wgpu::RenderPipeline,
    screen: wgpu::Texture,
    /// The shader's `Look`.
    look: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

impl Gpu {
    /// Gives nothing if no GPU can draw on `window`.
    pub fn new(window: &Arc<Window>) -> Option<Gpu> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone()).ok()?;
        let adapter = adapter(&instance, &surface)?;
        let configuration = wgpu::SurfaceConfiguration {
            present_mode: wgpu::PresentMode::AutoVsync,
            ..surface.get_default_config(&adapter, WIDTH, HEIGHT)?
        };
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&wanted)).ok()?;
        // Without a handler, each error is a panic.
        let has_failed = Arc::new(AtomicBool::new(false));
        let flag = has_failed.clone();
        device.on_uncaptured_error(Arc::new(move |_| flag.store(true, Ordering::Relaxed)));

        let pipeline = pipeline(&device, configuration.format);
        let screen = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: WORDS,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R16Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let look = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<[[u32; 4]; 3]>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let view = screen.create_view(&Default::default());
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(&view),
                },
                wgpu::BindGroupEntry { binding: 1, resource: look.as_entire_binding() },
            ],
        });
        Some(Gpu {
            surface,
            configuration,
            configured: None,
            device,
            queue,
            has_failed,
            pipeline,
            screen,
            look,
            bindings,
        })
    }

    /// Gives nothing once the GPU has failed for good.
    ///
    /// A frame is asked for only once. While a window is being resized, `size` may be out of date,
    /// and then no frame can be had until the event loop has learnt the new size.
    pub fn draw(&mut self, size: PhysicalSize<u32>, picture: &Picture) -> Option<Frame> {
        if self.configured.replace(size) != Some(size) {
            (self.configuration.width, self.configuration.height) = size.into();
            self.surface.configure(&self.device, &self.configuration);
        }
        if self.has_failed.load(Ordering::Relaxed) {
            return None;
        }
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => frame,
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.configured = None;
                frame
            }
            CurrentSurfaceTexture::Outdated => {
                self.configured = None;
                return Some(Frame::PutOff);
            }
            // On macOS a new window counts as occluded at first.
            CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Timeout => {
                return Some(Frame::PutOff);
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => return None,
        };
        self.upload(Placement::within(size), picture);
        self.render(&frame.texture);
        frame.present();
        (!self.has_failed.load(Ordering::Relaxed)).then_some(Frame::Shown)
    }

    fn upload(&self, Placement { left, top, scale }: Placement, picture: &Picture) {
        let colour = |[red, green, blue]: [u8; 3]| {
            [red, green, blue, u8::MAX].map(|level| self.light(level).to_ne_bytes())
        };
        let placement = [left, top, scale, 0].map(u32::to_ne_bytes);
        let look = [placement, colour(picture.palette().ink), colour(picture.palette().paper)];
        self.queue.write_buffer(&self.look, 0, look.as_flattened().as_flattened());
        let bytes: Vec<u8> = picture.words().iter().flat_map(|word| word.to_ne_bytes()).collect();
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(WIDTH / 8), ..Default::default() };
        self.queue.write_texture(self.screen.as_image_copy(), &bytes, layout, WORDS);
    }

    /// What the shader must give for a level to be shown. An sRGB surface applies that curve itself.
    fn light(&self, level: u8) -> f32 {
        let level = f32::from(level) / f32::from(u8::MAX);
        match level {
            _ if !self.configuration.format.is_srgb() => level,
            ..=0.04045 => level / 12.92,
            _ => ((level + 0.055) / 1.055).powf(2.4),
        }
    }

    fn render(&self, target: &wgpu::Texture) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations::default(),
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }
}

/// A GPU that is emulated costs far more than a plain copy, so it must be asked for by name.
fn adapter(instance: &wgpu::Instance, surface: &wgpu::Surface<'_>) -> Option<wgpu::Adapter> {
    // wgpu's own reader of this variable panics if no adapter has the name.
    if let Ok(name) = std::env::var("WGPU_ADAPTER_NAME") {
        return block_on(instance.enumerate_adapters(wgpu::Backends::all())).into_iter().find(
            |adapter| {
                adapter.get_info().name.to_lowercase().contains(&name.to_lowercase())
                    && adapter.is_surface_supported(surface)
            },
        );
    }
    let wanted = wgpu::RequestAdapterOptions {
        compatible_surface: Some(surface),
        power_preference: wgpu::PowerPreference::from_env().unwrap_or_default(),
        force_fallback_adapter: false,
    };
    let adapter = block_on(instance.request_adapter(&wanted)).ok()?;
    (adapter.get_info().device_type != wgpu::DeviceType::Cpu).then_some(adapter)
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::include_wgsl!("screen.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
