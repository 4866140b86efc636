//! A Bevy app that renders to an image on the render thread.

use std::time::{Duration, Instant};

use bevy::{
    app::TerminalCtrlCHandlerPlugin,
    camera::{ImageRenderTarget, RenderTarget},
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        gpu_readback::{Readback, ReadbackComplete},
        render_resource::{TextureFormat, TextureUsages},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use costgraph_bevy::{
    GraphNode,
    costgraph::{Profile, View, offscreen},
};

/// A row of this width needs no padding when it is read back.
pub const TARGET_SIZE: [u32; 2] = [640, 480];
pub const FRAME_INTERVAL: Duration = Duration::from_millis(20);
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// The newest frame that has been read back.
#[derive(Resource, Default)]
struct LastFrame(Option<offscreen::Image>);

pub struct Harness {
    pub app: App,
    pub camera: Entity,
    pub target: ImageRenderTarget,
}

impl Harness {
    /// Creates an app with a 2D camera that clears to black. `configure` adds the plugins under test.
    pub fn new(scale_factor: f32, configure: impl FnOnce(&mut App)) -> Self {
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins(plugins)
            .insert_resource(ClearColor(Color::BLACK))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME_INTERVAL))
            .init_resource::<LastFrame>();
        configure(&mut app);
        app.finish();
        app.cleanup();

        let [width, height] = TARGET_SIZE;
        let mut image = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let world = app.world_mut();
        let target = ImageRenderTarget { handle: world.resource_mut::<Assets<Image>>().add(image), scale_factor };
        let camera = world.spawn((Camera2d, RenderTarget::Image(target.clone()), IsDefaultUiCamera)).id();
        world.spawn(Readback::texture(target.handle.clone())).observe(
            move |readback: On<ReadbackComplete>, mut frame: ResMut<LastFrame>| {
                frame.0 = Some(offscreen::Image { width, height, rgba: readback.data.clone() });
            },
        );
        Self { app, camera, target }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn get_graph(&mut self, entity: Entity) -> &mut GraphNode {
        self.app.world_mut().get_mut::<GraphNode>(entity).unwrap().into_inner()
    }

    pub fn run_frames(&mut self, frame_count: usize) {
        (0..frame_count).for_each(|_| self.app.update());
    }

    /// Runs frames until `check` accepts one. Shaders load and pixels arrive asynchronously.
    #[track_caller]
    pub fn wait_for_frame(&mut self, mut check: impl FnMut(&offscreen::Image) -> Result<(), String>) {
        let deadline = Instant::now() + TIMEOUT;
        let mut failure = "no frame was read back".to_owned();
        // Frames that are in flight show the state before the caller's changes.
        self.run_frames(4);
        while Instant::now() < deadline {
            self.app.update();
            assert_eq!(self.app.should_exit(), None, "Bevy exits on a wgpu error");
            match self.app.world_mut().resource_mut::<LastFrame>().0.take().map(|frame| check(&frame)) {
                Some(Ok(())) => return,
                Some(Err(message)) => failure = message,
                None => {}
            }
        }
        panic!("timed out: {failure}");
    }
}

/// A profile of two centres, with x from 0 to 99.
pub fn create_profile() -> Profile {
    let mut profile = Profile::new().with_title("heap");
    for x in (0..100).map(f64::from) {
        profile.push(x, [("cache", 60.0 + 10.0 * (x / 9.0).sin()), ("parser", 10.0 + x / 4.0)]).unwrap();
    }
    profile
}

pub fn create_graph() -> GraphNode {
    GraphNode::new(create_profile(), View::new())
}

pub fn create_absolute_node([left, top, width, height]: [u32; 4]) -> Node {
    let [left, top, width, height] = [left, top, width, height].map(px);
    Node { position_type: PositionType::Absolute, left, top, width, height, ..default() }
}
