camera: { kind: fixed, offset: [0, 1, 6], pitch: -0.15 }
entities:
  - { class: Walker, id: walker, mesh: box, state: { node: { tint: "#ff2020ff" } } }
  - { mesh: sphere, position: [-2, 0, 0] }
  - { mesh: box, position: [0, -0.6, 0], scale: [8, 0.2, 8] }
