# A walled yard, a gate, and behind it a lift up to a terrace with a shed. Metres, with Y up and -Z ahead.
version: 1

camera: { kind: first_person, target: player, held: gun, lens: { fov_y: 65 deg, near_plane: 0.03, far_plane: 300 } }

environment:
  sun: { direction: [-0.6, -0.65, -0.4], color: "#ffedd0", intensity: 2.8 }
  sky: { zenith: "#3473d6", horizon: "#d3e7fa", ground: "#b3a48c", clouds: 0.45 }
  shadow_distance: 55
post_processing: { bloom: 0.6, vignette: 0.2 }

entities:
  - { class: Player, id: player, position: [0, 0, 8], gun.model: gun }

  # The gun is small and near, inside the player's capsule, so it never pokes into a wall.
  - { id: gun }
  - &piece { node.parent: gun, node.no_shadow: true, mesh: box, tint: "#3d6f8e",
             position: [0.1, -0.118, -0.185], scale: [0.018, 0.05, 0.024] }
  - &barrel { <<: *piece, mesh: capsule, tint: "#eef1f6", rotation: { pitch: 90 deg },
              position: [0.1, -0.085, -0.2], scale: [0.036, 0.04, 0.036] }
  - { <<: *barrel, mesh: cylinder, tint: "#3d6f8e", position: [0.1, -0.085, -0.25], scale: [0.022, 0.06, 0.022] }
  - &ring { <<: *barrel, mesh: cylinder, tint: "#ff7a29", node.glow: 2, position: [0.1, -0.085, -0.27],
            scale: [0.028, 0.007, 0.028] }
  - { <<: *ring, position: [0.1, -0.085, -0.2], scale: [0.037, 0.006, 0.037] }

  # The ground and the walls.
  - &wall { mesh: box, collider: box, tint: "#f3e9d6", position: [0, 1.5, 12.5], scale: [26, 3, 1] }
  - { <<: *wall, position: [-12.5, 1.5, -4], scale: [1, 3, 32] }
  - { <<: *wall, position: [12.5, 1.5, -4], scale: [1, 3, 32] }
  - { <<: *wall, position: [-6.75, 1.5, -6], scale: [10.5, 3, 1] }
  - { <<: *wall, position: [6.75, 1.5, -6], scale: [10.5, 3, 1] }
  - { <<: *wall, tint: "#7fb562", position: [0, -0.5, -10], scale: [26, 1, 46] }
  - { mesh: box, tint: "#d9c49a", position: [0, 0, -4], scale: [3, 0.02, 28] }
  - { mesh: box, collider: box, tint: "#6fae5c", position: [0, -0.6, -10], scale: [400, 1, 400] }
  - &trim { mesh: box, collider: box, tint: "#3d6f8e", position: [0, 3.3, -6], scale: [4.4, 0.8, 1.4] }
  - { <<: *trim, position: [-1.8, 1.45, -6], scale: [0.7, 2.9, 1.3] }
  - { <<: *trim, position: [1.8, 1.45, -6], scale: [0.7, 2.9, 1.3] }
  - &tree { mesh: cone, tint: "#2f8f5b", position: [-17, 4, -9], scale: [5, 9, 5] }
  - { <<: *tree, position: [-16, 4, -19] }
  - { <<: *tree, position: [-18, 4, 3] }
  - { <<: *tree, position: [17, 4, -14] }
  - { <<: *tree, position: [18, 4, -2] }
  - { <<: *tree, position: [5, 4, 18] }

  # Shooting the switch opens the gate for good.
  - &door { class: Door, id: gate, mesh: box, collider: box, tint: "#f2b632", position: [0, 1.45, -6],
            scale: [3, 2.9, 0.3], slider.travel: [0, -2.95, 0] }
  - { class: Switch, id: switch, button.to: gate, mesh: sphere, collider: sphere, tint: "#ff3344", node.glow: 2,
      position: [3.4, 1.8, -5.4], scale: [0.8, 0.8, 0.8] }
  - { <<: *trim, position: [3.4, 1.8, -5.45], scale: [1.2, 1.2, 0.1] }

  # A stack of crates, with a target on top.
  - &crate { mesh: box, collider: box, mass: 6, tint: "#c98a4b", position: [-6.1, 0.5, -1] }
  - { <<: *crate, position: [-5, 0.5, -1], tint: "#d99f5e" }
  - { <<: *crate, position: [-3.9, 0.5, -1] }
  - { <<: *crate, position: [-5.55, 1.5, -1], tint: "#b97a40", rotation: { yaw: 6 deg } }
  - { <<: *crate, position: [-4.45, 1.5, -1], tint: "#d99f5e" }
  - { <<: *crate, position: [-5, 2.5, -1], rotation: { yaw: -12 deg } }
  - &target { class: Target, mesh: cylinder, collider: cylinder, mass: 2, tint: "#ee3344", position: [-5, 3.5, -1],
              scale: [0.45, 1, 0.45] }

  # A bench of targets.
  - { <<: *trim, position: [6.5, 0.45, -1], scale: [4.4, 0.9, 0.7] }
  - { <<: *target, position: [5, 1.4, -1] }
  - { <<: *target, position: [6.5, 1.4, -1] }
  - { <<: *target, position: [8, 1.4, -1] }

  # Behind the gate.
  - { <<: *crate, position: [6, 0.5, -13] }
  - { <<: *crate, position: [6, 1.5, -13], tint: "#d99f5e", rotation: { yaw: 20 deg } }
  - { <<: *target, position: [6, 2.5, -13] }
  - { mesh: sphere, collider: sphere, mass: 3, restitution: 0.7, tint: "#4da3ff", position: [-5, 0.8, -13], scale: 1.6 }

  # The lift is a pillar sunk in the ground, so nothing can get under it.
  - { class: Lift, id: lift, mesh: box, collider: box, tint: "#f2b632", position: [0, -2.4, -18.5], scale: [3, 5, 3],
      slider.travel: [0, 3.9, 0] }
  - { <<: *wall, tint: "#b9c3d1", position: [0, 2, -26.5], scale: [26, 4, 13] }
  - { <<: *trim, position: [-12.75, 4.75, -26.5], scale: [0.5, 1.5, 13] }
  - { <<: *trim, position: [12.75, 4.75, -26.5], scale: [0.5, 1.5, 13] }
  - { <<: *trim, position: [0, 4.75, -32.75], scale: [25, 1.5, 0.5] }
  - { <<: *target, position: [-8, 4.5, -21] }

  # The shed's door opens for whoever comes near.
  - { <<: *door, id: hatch, position: [0, 5.45, -26], slider.travel: [2.9, 0, 0] }
  - { class: Sensor, sensor.to: hatch, position: [0, 5.5, -26], scale: [4, 3, 6] }
  - { <<: *wall, position: [-3, 5.5, -26], scale: [3, 3, 0.6] }
  - { <<: *wall, position: [3, 5.5, -26], scale: [3, 3, 0.6] }
  - { <<: *wall, position: [-4.2, 5.5, -29.1], scale: [0.6, 3, 5.6] }
  - { <<: *wall, position: [4.2, 5.5, -29.1], scale: [0.6, 3, 5.6] }
  - { <<: *wall, position: [0, 5.5, -32.2], scale: [9, 3, 0.6] }
  - { <<: *trim, position: [0, 7.1, -29.1], scale: [9.8, 0.4, 7.6] }
  - { <<: *target, position: [-1.2, 4.5, -30.5] }
  - { <<: *target, position: [1.2, 4.5, -30.5] }

lights:
  - { kind: point, position: [0, 6.4, -29], color: "#ffd9a0", intensity: 10, range: 6 }
