# The geometry, colliders, entities and lights come from Blender: see levels/art/spire.py.
name: Spire
scene: spire.glb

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
  sky: { zenith: "#171a52", horizon: "#c8709c", ground: "#40387e", clouds: 0.25, stars: 1 }
  fog: { density: 0.011, start: 20 }
  shadow_distance: 32

post_processing:
  bloom: 0.7
  vignette: 0.3
