# A floor, a texture and a sound of its own, with few enough bodies for a million ticks.
physics: { max_bodies: 64, max_contacts: 256 }
entities:
  - { name: Floor, mesh: box, collider: box, scale: [40, 1, 40], position: [0, -0.5, 0] }
  - { name: Sign, mesh: sign.gltf, position: [0, 1, -2] }
  - { class: Fountain, id: fountain, position: [0, 1.5, 0], sound.path: plate.wav }
  - { class: Walker, id: player, mesh: hero.glb, tags: [persistent], position: [0, 0, 2] }
camera: { kind: follow, target: player }
