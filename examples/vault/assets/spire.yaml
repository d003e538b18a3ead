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
  sky: { zenith: "#0a1040", horizon: "#3a6aa8", ground: "#1c2460", clouds: 0.3, stars: 1.5 }
  ambient: 1.6
  fog: { density: 0.011, start: 20 }
  shadow_distance: 32

post_processing:
  bloom: 0.7
  vignette: 0.3
