version: 1
entities:
  - { mesh: box, collider: box, position: [0, -0.5, 0], scale: [10, 1, 10] }
  - { class: Crate, id: crate, mesh: box, collider: box, mass: 10, position: [0, 3, 0] }
