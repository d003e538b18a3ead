entities:
  - { mesh: box, collider: box, scale: [4000, 1, 4000], position: [0, -0.5, 0] }
  - { class: Camp }
  - { mesh: box, collider: box, mass: 1, position: [3, 3, 0] }
