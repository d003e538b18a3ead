entities:
  - { mesh: box, collider: box, position: [0, -0.5, 0], scale: [40, 1, 40] }
  - { class: Hero, id: hero, mesh: capsule, position: [0, 0, 0], state: { runner: { speed: 3, gait: run }, lives: 2 } }
  - { class: Gem, id: gem, mesh: sphere, position: [0, 1, -2], state: { Gem: { worth: 5 } } }
