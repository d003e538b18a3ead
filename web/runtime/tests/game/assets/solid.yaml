entities:
  - { name: floor, mesh: box, collider: box }
  - { id: crate, mesh: box, collider: box, mass: 1, position: [0, 3, 0] }
