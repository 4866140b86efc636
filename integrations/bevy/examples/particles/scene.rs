//! Particles that orbit the centre of the window.

use std::{
    f32::consts::TAU,
    f64::consts::{E, SQRT_2},
    ops::Range,
};

use bevy::prelude::*;

const INITIAL_PARTICLE_COUNT: usize = 10_000;
/// How many particles a key press adds or removes.
const PARTICLE_COUNT_STEP: usize = 1_000;
const FIELD_RADIUS: f32 = 700.0;

#[derive(Component)]
struct Orbit {
    radius: f32,
    phase: f32,
}

#[derive(Resource)]
struct ParticleAssets(Mesh2d, MeshMaterial2d<ColorMaterial>);

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.02, 0.02, 0.05)))
        .add_systems(Startup, set_up_scene)
        .add_systems(Update, (move_particles, change_particle_count));
}

fn set_up_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let (mesh, material) = (meshes.add(Rectangle::from_length(3.0)), materials.add(Color::hsl(210.0, 0.7, 0.6)));
    let assets = ParticleAssets(Mesh2d(mesh), MeshMaterial2d(material));
    spawn_particles(&mut commands, &assets, 0..INITIAL_PARTICLE_COUNT);
    commands.insert_resource(assets);
    commands.spawn(Camera2d);
}

fn spawn_particles(commands: &mut Commands, assets: &ParticleAssets, indices: Range<usize>) {
    for index in indices {
        // Multiples of two unrelated irrational numbers cover the disc evenly.
        let [area, turn] = [SQRT_2, E].map(|step| (index as f64 * step).fract() as f32);
        commands.spawn((
            assets.0.clone(),
            assets.1.clone(),
            Orbit { radius: FIELD_RADIUS * area.sqrt(), phase: turn * TAU },
        ));
    }
}

fn move_particles(mut particles: Query<(&Orbit, &mut Transform)>, time: Res<Time>) {
    for (orbit, mut transform) in &mut particles {
        let angle = orbit.phase + time.elapsed_secs() * 40.0 / (orbit.radius + 40.0);
        transform.translation = (Vec2::from_angle(angle) * orbit.radius).extend(0.0);
    }
}

fn change_particle_count(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    assets: Res<ParticleAssets>,
    particles: Query<Entity, With<Orbit>>,
) {
    if keys.just_pressed(KeyCode::ArrowUp) {
        let count = particles.count();
        spawn_particles(&mut commands, &assets, count..count + PARTICLE_COUNT_STEP);
    } else if keys.just_pressed(KeyCode::ArrowDown) {
        particles.iter().take(PARTICLE_COUNT_STEP).for_each(|entity| commands.entity(entity).despawn());
    }
}
