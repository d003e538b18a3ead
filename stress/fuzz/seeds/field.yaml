physics: { max_bodies: 64, max_contacts: 256 }
entities:
  - { mesh: box, collider: box, scale: [40, 1, 40], position: [0, -0.5, 0] }
  - { trigger: middle }
