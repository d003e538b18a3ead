# A small level with each of Vault's kinds of thing, and each key that a level takes.
version: 1
name: Stage
scene: room.gltf
physics: { gravity: [0, -9.81, 0], max_bodies: 64, max_contacts: 256 }
mesh_source: { ball: sphere, hammer: "room.gltf#Hammer" }
spawns:
  player: { class: Player, id: player, mesh: capsule, tags: [brave], state: { health: { hp: 50 } } }
entities:
  - &toy { name: Toy, mesh: ball, collider: sphere, mass: 1, position: [2, 0.5, 0] }
  - { <<: *toy, mesh: hammer, collider: hull, position: "2, 2, 0", rotation: { yaw: 90 deg } }
  - { class: Plate, id: plate }
  - { class: Bridge, mesh: box, collider: box, mass: 9, bridge.length: 1, position: [-8, 1, 0] }
  - { class: Lift, mesh: box, collider: box, kinematic: yes, lift.rise: 4, position: [-8, 1, 8] }
  - { class: Drone, patrol.route: [0, 0, 6], position: [8, 2, 8] }
  - { class: Crystal, scale: 2, position: [0, 1, 9] }
camera: { kind: follow, target: player, pitch: -15 deg, lens: { fov_y: 1 } }
lights:
  - { kind: point, position: [0, 3, 0], color: "#ffc080", intensity: 20 }
environment: { fog: { density: 0.01 } }
post_processing: { bloom: 0.7, tone_mapping: filmic }
sounds:
  - { path: sounds/hum.wav, channel: effects, volume: 0.5, loop: true, position: [0, 1, 0] }
