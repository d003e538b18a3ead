# Metres, with Y up and -Z ahead. "&name" keeps an entry, and "<<: *name" starts another from it.
# To model a level in Blender instead, export it here and add "scene: level.glb".
version: 1

camera: { kind: follow, target: player0, offset: [0, 1.2, 0], pitch: -22 deg, distance: 9, lag: 0.15 }

environment:
  sun: { direction: [-0.4, -0.7, -0.6], color: "#fff0d8", intensity: 3 }
  sky: { zenith: "#2f6fd8", horizon: "#c4e4ff", ground: "#8dbcf0", clouds: 0.5 }
  shadow_distance: 50
post_processing: { vignette: 0.25 }

entities:
  - { class: Race, id: race }
  - { class: Player, id: player0, position: [0, 1, 4] }

  # An island is a lawn on a rock.
  - &lawn { mesh: cylinder, collider: cylinder, tint: "#6fc75a", position: [0, -0.3, 0], scale: [12, 0.6, 12] }
  - &rock { mesh: cone, tint: "#b08968", rotation: { roll: 180 deg }, position: [0, -3.6, 0], scale: [11.6, 6, 11.6] }
  - { <<: *lawn, position: [0, -0.3, -14], scale: [8, 0.6, 8] }
  - { <<: *rock, position: [0, -3.1, -14], scale: [7.6, 5, 7.6] }
  - { <<: *lawn, position: [-7.5, 0.7, -18], scale: [5, 0.6, 5] }
  - { <<: *rock, position: [-7.5, -1.1, -18], scale: [4.7, 3, 4.7] }
  - { <<: *lawn, position: [-3, 1.7, -23.5], scale: [5, 0.6, 5] }
  - { <<: *rock, position: [-3, -0.1, -23.5], scale: [4.7, 3, 4.7] }
  - { <<: *lawn, position: [4.5, 2.7, -22.5], scale: [6, 0.6, 6] }
  - { <<: *rock, position: [4.5, 0.4, -22.5], scale: [5.7, 4, 5.7] }
  - { name: Bridge, mesh: box, collider: box, tint: "#d9a066", position: [0, -0.1, -8], scale: [2, 0.3, 5] }

  - &trunk { mesh: cylinder, collider: cylinder, tint: "#8a5a3c", position: [-4, 0.5, -2], scale: [0.5, 1, 0.5] }
  - &crown { mesh: cone, collider: hull, tint: "#2e9460", position: [-4, 2.4, -2], scale: [2.2, 3, 2.2] }
  - { <<: *trunk, position: [3.6, 0.5, -3.4] }
  - { <<: *crown, position: [3.6, 2.4, -3.4] }
  - { <<: *trunk, position: [6, 3.5, -24] }
  - { <<: *crown, position: [6, 5.4, -24] }

  # A mass makes a loose body, which the player can push.
  - &crate { mesh: box, collider: box, mass: 15, tint: "#e0b070", position: [3, 0.5, 1] }
  - { <<: *crate, position: [3.1, 1.5, 1], rotation: { yaw: 25 deg } }
  - { mesh: sphere, collider: sphere, mass: 5, restitution: 0.7, tint: "#5aa9ff", position: [-2.5, 3, 1.5] }

  - &coin { class: Coin, mesh: cylinder, tint: "#ffb81f", position: [0, 1, 0], scale: [0.9, 0.15, 0.9],
            rotation: { pitch: 90 deg } }
  - { <<: *coin, position: [0, 1, -4] }
  - { <<: *coin, position: [3, 3.2, 1] }
  - { <<: *coin, position: [0, 1, -14] }
  - { <<: *coin, position: [-7.5, 2, -18] }
  - { <<: *coin, position: [-3, 3, -23.5] }
  - { <<: *coin, position: [4, 4, -22] }
