version: 1
name: Yard
class: lawn
scene: yard.glb
physics: { gravity: [0, -12, 0], max_bodies: 64, max_contacts: 256, threads: 1 }
mesh_source:
  ball: sphere
  chest: yard.glb#Crate
spawns:
  start:
    class: Walker
    id: walker
    mesh: capsule
    tags: [brave]
    state:
      tally: { count: 3, note: "Zoë" }
entities:
  - name: Toy
    id: toy
    mesh: ball
    collider: sphere
    mass: 2
    position: [0, 4, 4]
    rotation: { yaw: 90 deg }
    scale: 0.5
    tint: "#ff8000"
    state: { body.continuous: yes }
camera: { kind: follow, target: walker, offset: [0, 1, 0], pitch: -0.25, distance: 7, lens: { far_plane: 200 } }
lights:
  - { kind: spot, position: [0, 3, 0], direction: [0, -1, 0], color: [1, 0.5, 0], intensity: 20, range: 9, outer_angle: 0.5 }
environment:
  sun: { intensity: 2 }
  sky: { clouds: 0.25 }
  fog: { density: 0.125 }
  shadow_distance: 30
post_processing: { antialiasing: fxaa, tone_mapping: filmic, bloom: 0.75 }
sounds:
  - { path: brook.wav, channel: music, volume: 0.25, loop: true }
