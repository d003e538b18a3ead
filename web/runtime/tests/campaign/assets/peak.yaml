entities:
  - { mesh: box, collider: box, scale: [4000, 1, 4000], position: [0, -0.5, 0] }
  - { class: Camp }
  - { mesh: sphere, collider: sphere, mass: 2, position: [3, 5, 2] }
