entities:
  - { mesh: box, collider: box, scale: [4000, 1, 4000], position: [0, -0.5, 0] }
  - { class: Camp }
