//! Opens a device for a host that has none.

use std::sync::Arc;

use super::Error;

/// Appended to the errors for a missing or unusable adapter.
pub(super) const DRIVER_HINT: &str = "Install your GPU's Vulkan driver, or Mesa's software one \
    (on Debian and Ubuntu: apt install mesa-vulkan-drivers libvulkan1)";

/// A device, for a host that has none. It has WebGL 2's limits, except for texture and buffer sizes.
/// wgpu's environment variables, such as `WGPU_BACKEND`, apply.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The adapter.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the default adapter.
    pub fn new() -> Result<Self, Error> {
        try_backends(Self::with_backends)
    }

    /// Opens the default adapter of `backends`.
    pub fn with_backends(backends: wgpu::Backends) -> Result<Self, Error> {
        let defaults = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        Self::request_device(&wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..defaults }), None)
    }

    /// Opens the default adapter that can present to `window`, and creates the window's surface.
    pub fn for_window<W>(window: &Arc<W>) -> Result<(Self, wgpu::Surface<'static>), Error>
    where
        W: wgpu::DisplayAndWindowHandle + std::fmt::Debug + Send + Sync + 'static,
    {
        try_backends(|backends| {
            let defaults = wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone()));
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..defaults });
            let surface = instance.create_surface(window.clone()).map_err(|_| Error::NoAdapter)?;
            Ok((Self::request_device(&instance, Some(&surface))?, surface))
        })
    }

    fn request_device(
        instance: &wgpu::Instance,
        compatible_surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Error> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or_default();
        let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::NoAdapter)?;
        let adapter_limits = adapter.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size: adapter_limits.max_buffer_size,
            ..wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter_limits)
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("costgraph device"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { adapter, device, queue })
    }

    /// Blocks until all submitted work has finished.
    pub fn wait(&self) -> Result<(), Error> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(to_error)
    }

    /// Waits for all submitted work, and calls `read` with the contents of `buffer`.
    pub(super) fn read_buffer<T>(&self, buffer: &wgpu::Buffer, read: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
        let (sender, receiver) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.wait()?;
        receiver.recv().map_err(to_error)?.map_err(to_error)?;
        let result = read(&buffer.get_mapped_range(..).map_err(to_error)?);
        buffer.unmap();
        Ok(result)
    }
}

pub(super) fn to_error(error: impl std::fmt::Display) -> Error {
    Error::Failed(error.to_string())
}

fn try_backends<T>(open: impl Fn(wgpu::Backends) -> Result<T, Error>) -> Result<T, Error> {
    match wgpu::Backends::from_env() {
        Some(backends) => open(backends),
        // OpenGL is slow to start, so it is tried only if no other back end has an adapter.
        None => open(wgpu::Backends::PRIMARY).or_else(|_| open(wgpu::Backends::SECONDARY)),
    }
}
