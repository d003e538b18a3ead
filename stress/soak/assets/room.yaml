# Mesh and hull colliders, a skin, lights, and a streamed sound.
scene: room.gltf
physics: { max_bodies: 64, max_contacts: 256 }
spawns:
  player: { class: Walker, id: player, mesh: hero.glb, tags: [persistent] }
entities:
  - { class: Fountain, id: fountain, position: [0, 3, 3], sound.path: music.wav, sound.stream: true }
camera: { kind: follow, target: player }
