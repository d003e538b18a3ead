# The geometry, colliders, entities and lights come from Blender: see levels/art/courtyard.py.
name: Courtyard
scene: courtyard.glb

spawns:
  player:
    class: Player
    id: player
    mesh: hero.glb

camera:
  kind: follow
  target: player
  offset: [0, 1.6, 0]
  distance: 5.5
  pitch: -0.24
  lag: 0.08

environment:
  sky: { zenith: "#16246e", horizon: "#8f86d8", ground: "#38408c", clouds: 0.4, stars: 0.7 }
  fog: { density: 0.011, start: 20 }
  shadow_distance: 32

post_processing:
  bloom: 0.7
  vignette: 0.3
