camera: { kind: fixed, offset: [0, 6, 10], pitch: -0.5 }
entities:
  - { mesh: box, collider: box, position: [0, -0.5, 0], scale: [40, 1, 40] }
  - { class: Referee, id: referee }
