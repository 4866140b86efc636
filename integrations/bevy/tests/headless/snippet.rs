use bevy::prelude::*;
use costgraph_bevy::{GraphNode, OverlayPlugin};

pub fn plugin(app: &mut App) {
    let mut graph = GraphNode::default();
    let feed = graph.profile.feed();
    app.world_mut().spawn((graph, Node { width: px(480), height: px(200), top: px(220), ..default() }));
    app.add_systems(Update, move || _ = feed.push_now([("enemies", 120.0), ("bullets", 45.0)]));
    app.add_plugins(OverlayPlugin::default());
}
