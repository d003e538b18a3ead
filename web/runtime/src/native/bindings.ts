// Generated from the C headers by `make bindings`. A struct argument is a pointer to a copy,
// a struct result goes through a first pointer argument, and a 64-bit integer is a bigint.

/** An address in the game's memory. */
export type Pointer = number;
/** A C bool as it comes from C. */
type Flag = number;

/** What TypeScript can call. A game exports those that the runtime's source names. */
export interface Functions {
    malloc: (size: number) => Pointer;
    free: (block: Pointer) => void;
    sage_version: () => number;
    sage_status_name: (status: number) => Pointer;
    sage_error_set: (error: Pointer, status: number, format: Pointer, rest: Pointer) => number;
    sage_error_setv: (error: Pointer, status: number, format: Pointer, arguments_: number) => number;
    sage_allocate: (allocator: Pointer, count: number, size: number) => Pointer;
    sage_reallocate: (allocator: Pointer, block: Pointer, count: number, size: number) => Pointer;
    sage_free: (allocator: Pointer, block: Pointer) => void;
    sage_log: (logger: Pointer, level: number, status: number, format: Pointer, rest: Pointer) => void;
    sage_batch_tick: (batch: Pointer) => bigint;
    sage_batch_dt: (batch: Pointer) => number;
    sage_batch_id: (batch: Pointer, index: number) => bigint;
    sage_batch_get: (batch: Pointer, behavior: Pointer) => Pointer;
    sage_batch_states: (batch: Pointer, behavior: Pointer) => Pointer;
    sage_batch_emit: (batch: Pointer, index: number, type: Pointer, payload: Pointer) => number;
    sage_batch_send: (batch: Pointer, index: number, target: bigint, type: Pointer, payload: Pointer) => number;
    sage_batch_despawn: (batch: Pointer, index: number) => number;
    sage_batch_fail: (batch: Pointer, index: number, format: Pointer, rest: Pointer) => void;
    sage_add_scaled: (states: Pointer, count: number, add: Pointer) => void;
    sage_machine_go: (entity: Pointer, machine: Pointer, state: number) => number;
    sage_bus_create: (desc: Pointer, error: Pointer) => Pointer;
    sage_bus_destroy: (bus: Pointer) => void;
    sage_bus_error: (bus: Pointer) => Pointer;
    sage_bus_schema: (bus: Pointer) => Pointer;
    sage_bus_sim: (bus: Pointer) => Pointer;
    sage_bus_emit: (bus: Pointer, event: Pointer) => number;
    sage_bus_register: (returned: Pointer, bus: Pointer, subscriber: Pointer) => void;
    sage_bus_on: (returned: Pointer, bus: Pointer, subscription: Pointer, callback: Pointer, user: Pointer) => void;
    sage_token_teardown: (token: Pointer) => void;
    sage_token_id: (token: Pointer) => Pointer;
    sage_bus_drain: (bus: Pointer) => number;
    sage_bus_fail: (bus: Pointer, format: Pointer, rest: Pointer) => number;
    sage_bus_failures: (bus: Pointer, count: Pointer) => Pointer;
    sage_bus_get_stats: (returned: Pointer, bus: Pointer) => void;
    sage_bus_observe: (bus: Pointer, observer: Pointer) => number;
    sage_writer_free: (writer: Pointer) => void;
    sage_write_bytes: (writer: Pointer, bytes: Pointer, size: number) => void;
    sage_write_u8: (writer: Pointer, value: number) => void;
    sage_write_u32: (writer: Pointer, value: number) => void;
    sage_write_u64: (writer: Pointer, value: bigint) => void;
    sage_write_varint: (writer: Pointer, value: bigint) => void;
    sage_write_f32: (writer: Pointer, value: number) => void;
    sage_write_string: (writer: Pointer, text: Pointer) => void;
    sage_write_value: (writer: Pointer, type: Pointer, value: Pointer) => void;
    sage_read_bytes: (reader: Pointer, size: bigint) => Pointer;
    sage_read_u8: (reader: Pointer) => number;
    sage_read_u32: (reader: Pointer) => number;
    sage_read_u64: (reader: Pointer) => bigint;
    sage_read_varint: (reader: Pointer) => bigint;
    sage_read_count: (reader: Pointer) => number;
    sage_read_f32: (reader: Pointer) => number;
    sage_read_string: (reader: Pointer) => Pointer;
    sage_read_value: (reader: Pointer, type: Pointer, value: Pointer) => void;
    sage_hash_u64: (hash: bigint, value: bigint) => bigint;
    sage_hash_bytes: (hash: bigint, bytes: Pointer, size: number) => bigint;
    sage_hash_string: (hash: bigint, text: Pointer) => bigint;
    sage_hash_value: (hash: bigint, type: Pointer, value: Pointer) => bigint;
    sage_sim_spawn: (returned: Pointer, sim: Pointer, className: Pointer, id: Pointer, overrides: Pointer) => void;
    sage_entity_despawn: (entity: Pointer) => number;
    sage_sim_despawn: (sim: Pointer, ids: Pointer, count: number) => number;
    sage_entity_is_alive: (entity: Pointer) => Flag;
    sage_entity_class: (entity: Pointer) => Pointer;
    sage_entity_chosen_id: (entity: Pointer) => Pointer;
    sage_entity_describe: (entity: Pointer, text: Pointer, size: number) => void;
    sage_entity_compare: (a: Pointer, b: Pointer) => number;
    sage_entity_get: (entity: Pointer, behavior: Pointer) => Pointer;
    sage_entity_mutate: (entity: Pointer, behavior: Pointer) => Pointer;
    sage_entity_set: (entity: Pointer, overrides: Pointer) => number;
    sage_entity_set_enabled: (entity: Pointer, behavior: Pointer, enabled: boolean) => number;
    sage_entity_is_enabled: (entity: Pointer, behavior: Pointer) => Flag;
    sage_entity_fail: (self: Pointer, format: Pointer, rest: Pointer) => number;
    sage_entity_fail_with: (self: Pointer, status: number, format: Pointer, rest: Pointer) => number;
    sage_entity_emit: (self: Pointer, type: Pointer, payload: Pointer) => number;
    sage_entity_send: (self: Pointer, target: bigint, type: Pointer, payload: Pointer) => number;
    sage_entity_send_named: (self: Pointer, target: Pointer, type: Pointer, payload: Pointer) => number;
    sage_entity_call: (entity: Pointer, operation: Pointer, arguments_: Pointer, result: Pointer) => number;
    sage_entity_add_tag: (entity: Pointer, tag: Pointer) => number;
    sage_entity_remove_tag: (entity: Pointer, tag: Pointer) => number;
    sage_entity_has_tag: (entity: Pointer, tag: Pointer) => Flag;
    sage_entity_tag_at: (entity: Pointer, index: number) => Pointer;
    sage_entity_start_timer: (entity: Pointer, timer: Pointer) => number;
    sage_entity_after: (entity: Pointer, ticks: number, event: Pointer) => number;
    sage_entity_every: (entity: Pointer, ticks: number, event: Pointer) => number;
    sage_entity_cooldown: (entity: Pointer, ticks: number, event: Pointer) => Flag;
    sage_entity_stop_timer: (entity: Pointer, event: Pointer) => number;
    sage_entity_ticks_left: (entity: Pointer, event: Pointer) => number;
    sage_entity_timer_at: (returned: Pointer, entity: Pointer, index: number) => void;
    sage_entity_action: (returned: Pointer, entity: Pointer, action: Pointer) => void;
    sage_entity_ref: (returned: Pointer, entity: Pointer) => void;
    sage_sim_resolve: (returned: Pointer, sim: Pointer, ref: Pointer) => void;
    sage_sim_find: (sim: Pointer, query: Pointer, ids: Pointer, capacity: number) => number;
    sage_sim_first: (returned: Pointer, sim: Pointer, query: Pointer) => void;
    sage_sim_find_id: (returned: Pointer, sim: Pointer, chosenId: Pointer) => void;
    sage_cursor_start: (cursor: Pointer, sim: Pointer, query: Pointer) => void;
    sage_cursor_next: (returned: Pointer, cursor: Pointer) => void;
    sage_run_start: (run: Pointer, sim: Pointer, query: Pointer, behavior: Pointer) => void;
    sage_run_start_mutable: (run: Pointer, sim: Pointer, query: Pointer, behavior: Pointer) => number;
    sage_run_next: (run: Pointer) => Flag;
    sage_run_refresh: (run: Pointer, index: number) => Flag;
    sage_schema_create: (game: Pointer, allocator: Pointer, error: Pointer) => Pointer;
    sage_schema_destroy: (schema: Pointer) => void;
    sage_schema_fingerprint: (schema: Pointer) => bigint;
    sage_schema_class_at: (schema: Pointer, index: number) => Pointer;
    sage_schema_event_at: (schema: Pointer, index: number) => Pointer;
    sage_schema_action_at: (schema: Pointer, index: number) => Pointer;
    sage_schema_find_class: (schema: Pointer, name: Pointer) => Pointer;
    sage_schema_find_event: (schema: Pointer, name: Pointer) => Pointer;
    sage_schema_starting_state: (schema: Pointer, entityClass: Pointer, behavior: Pointer) => Pointer;
    sage_class_find_field: (entityClass: Pointer, path: Pointer, behavior: Pointer, field: Pointer, error: Pointer) => number;
    sage_class_find_operation: (entityClass: Pointer, name: Pointer) => Pointer;
    sage_class_has: (entityClass: Pointer, behavior: Pointer) => Flag;
    sage_sin: (angle: number) => number;
    sage_cos: (angle: number) => number;
    sage_atan2: (y: number, x: number) => number;
    sage_exp: (x: number) => number;
    sage_log_e: (x: number) => number;
    sage_pow: (base: number, exponent: number) => number;
    sage_sinf: (angle: number) => number;
    sage_cosf: (angle: number) => number;
    sage_atan2f: (y: number, x: number) => number;
    sage_expf: (x: number) => number;
    sage_log_ef: (x: number) => number;
    sage_powf: (base: number, exponent: number) => number;
    sage_to_i32: (value: number) => number;
    sage_to_u32: (value: number) => number;
    sage_to_i64: (value: number) => bigint;
    sage_vec3_normalize: (returned: Pointer, v: Pointer) => void;
    sage_vec3_move_toward: (returned: Pointer, from: Pointer, to: Pointer, distance: number) => void;
    sage_vec3_is_finite: (v: Pointer) => Flag;
    sage_quat_from_axis_angle: (returned: Pointer, axis: Pointer, angle: number) => void;
    sage_quat_from_euler: (returned: Pointer, yaw: number, pitch: number, roll: number) => void;
    sage_quat_mul: (returned: Pointer, a: Pointer, b: Pointer) => void;
    sage_quat_inverse: (returned: Pointer, q: Pointer) => void;
    sage_quat_normalize: (returned: Pointer, q: Pointer) => void;
    sage_quat_rotate: (returned: Pointer, q: Pointer, v: Pointer) => void;
    sage_quat_slerp: (returned: Pointer, from: Pointer, to: Pointer, t: number) => void;
    sage_quat_is_finite: (q: Pointer) => Flag;
    sage_recorder_create: (bus: Pointer) => Pointer;
    sage_recorder_destroy: (recorder: Pointer) => void;
    sage_recorder_export: (recorder: Pointer, writer: Pointer) => number;
    sage_replay_create: (bus: Pointer, bytes: Pointer, size: number) => Pointer;
    sage_replay_destroy: (replay: Pointer) => void;
    sage_replay_step: (replay: Pointer) => number;
    sage_replay_level: (replay: Pointer) => Pointer;
    sage_replay_position: (replay: Pointer) => bigint;
    sage_replay_length: (replay: Pointer) => bigint;
    sage_replay_is_unverified: (replay: Pointer) => Flag;
    sage_replay_skipped: (replay: Pointer) => bigint;
    sage_drop_reason_name: (reason: number) => Pointer;
    sage_server_create: (desc: Pointer, error: Pointer) => Pointer;
    sage_server_destroy: (server: Pointer) => void;
    sage_server_error: (server: Pointer) => Pointer;
    sage_server_accept: (server: Pointer, transport: Pointer) => number;
    sage_server_advance: (server: Pointer, elapsedSeconds: number, result: Pointer) => number;
    sage_server_kick: (server: Pointer, player: number, message: Pointer) => number;
    sage_server_get_stats: (returned: Pointer, server: Pointer) => void;
    sage_client_create: (desc: Pointer, error: Pointer) => Pointer;
    sage_client_destroy: (client: Pointer) => void;
    sage_client_error: (client: Pointer) => Pointer;
    sage_client_close: (client: Pointer, reason: number, message: Pointer) => number;
    sage_client_reconnect: (client: Pointer, transport: Pointer) => number;
    sage_client_advance: (client: Pointer, elapsedSeconds: number, result: Pointer) => number;
    sage_client_set_action: (client: Pointer, action: Pointer, value: Pointer) => number;
    sage_client_bus: (client: Pointer, certainty: number) => Pointer;
    sage_client_get_stats: (returned: Pointer, client: Pointer) => void;
    sage_client_level: (client: Pointer) => Pointer;
    sage_client_divergence: (client: Pointer) => Pointer;
    sage_sim_create: (desc: Pointer, error: Pointer) => Pointer;
    sage_sim_destroy: (sim: Pointer) => void;
    sage_sim_error: (sim: Pointer) => Pointer;
    sage_sim_schema: (sim: Pointer) => Pointer;
    sage_sim_name: (sim: Pointer) => Pointer;
    sage_sim_level: (sim: Pointer) => Pointer;
    sage_sim_data: (sim: Pointer) => Pointer;
    sage_sim_tick: (sim: Pointer) => bigint;
    sage_sim_step_rate: (sim: Pointer) => number;
    sage_sim_dt: (sim: Pointer) => number;
    sage_sim_bus: (sim: Pointer) => Pointer;
    sage_sim_attach: (sim: Pointer) => number;
    sage_sim_detach: (sim: Pointer) => number;
    sage_sim_is_attached: (sim: Pointer) => Flag;
    sage_sim_step: (sim: Pointer) => number;
    sage_sim_advance: (sim: Pointer, elapsedSeconds: number, result: Pointer) => number;
    sage_sim_fraction: (sim: Pointer) => number;
    sage_sim_hash: (sim: Pointer) => bigint;
    sage_random_u32: (sim: Pointer) => number;
    sage_random_int: (sim: Pointer, low: number, high: number) => number;
    sage_random_float: (sim: Pointer, low: number, high: number) => number;
    sage_random_vec2: (returned: Pointer, sim: Pointer, low: Pointer, high: Pointer) => void;
    sage_random_vec3: (returned: Pointer, sim: Pointer, low: Pointer, high: Pointer) => void;
    sage_random_direction: (returned: Pointer, sim: Pointer) => void;
    sage_sim_action: (returned: Pointer, sim: Pointer, player: number, action: Pointer) => void;
    sage_snapshot_create: (sim: Pointer) => Pointer;
    sage_snapshot_destroy: (snapshot: Pointer) => void;
    sage_snapshot_tick: (snapshot: Pointer) => bigint;
    sage_sim_snapshot: (sim: Pointer, snapshot: Pointer) => number;
    sage_sim_restore: (sim: Pointer, snapshot: Pointer) => number;
    sage_sim_restore_count: (sim: Pointer) => bigint;
    sage_snapshot_export: (snapshot: Pointer, writer: Pointer, error: Pointer) => number;
    sage_snapshot_import: (snapshot: Pointer, sim: Pointer, bytes: Pointer, size: number) => number;
    sage_snapshot_is_unverified: (snapshot: Pointer) => Flag;
    sage_snapshot_diff: (before: Pointer, after: Pointer, visit: Pointer, user: Pointer, error: Pointer) => number;
    sage_sim_check_determinism: (sim: Pointer, on: boolean) => void;
    sage_sim_divergence: (sim: Pointer) => Pointer;
    sage_sim_is_rehearsing: (sim: Pointer) => Flag;
    sage_system_get: (sim: Pointer, system: Pointer) => Pointer;
    sage_system_mutate: (sim: Pointer, system: Pointer) => Pointer;
    sage_sim_extension: (sim: Pointer, system: Pointer) => Pointer;
    sage_link_create: (desc: Pointer, error: Pointer) => Pointer;
    sage_link_destroy: (link: Pointer) => void;
    sage_link_client_end: (returned: Pointer, link: Pointer) => void;
    sage_link_server_end: (returned: Pointer, link: Pointer) => void;
    sage_link_advance: (link: Pointer, elapsedSeconds: number) => void;
    sage_link_set_conditions: (link: Pointer, conditions: Pointer, error: Pointer) => number;
    sage_type_find: (type: Pointer, path: Pointer, found: Pointer, error: Pointer) => number;
    sage_type_enum_name: (type: Pointer, value: number) => Pointer;
    sage_value_check: (type: Pointer, value: Pointer, error: Pointer) => number;
    sage_value_equal: (type: Pointer, a: Pointer, b: Pointer) => Flag;
    sage_field_format: (field: Pointer, base: Pointer, text: Pointer, size: number) => void;
    sage_animator_play: (entity: Pointer, desc: Pointer) => number;
    sage_node_bone: (entity: Pointer, bone: Pointer, transform: Pointer) => number;
    sage_socket_attach: (child: Pointer, parent: Pointer, bone: Pointer) => number;
    sage_assets_acquire: (assets: Pointer, path: Pointer, kind: number, error: Pointer) => Pointer;
    sage_asset_release: (asset: Pointer) => void;
    sage_assets_preload: (assets: Pointer, path: Pointer, error: Pointer) => number;
    sage_assets_unload: (assets: Pointer, path: Pointer) => void;
    sage_assets_count: (assets: Pointer) => number;
    sage_asset_get_state: (asset: Pointer) => number;
    sage_asset_get_progress: (asset: Pointer) => number;
    sage_asset_path: (asset: Pointer) => Pointer;
    sage_asset_error: (asset: Pointer) => Pointer;
    sage_asset_model: (asset: Pointer) => Pointer;
    sage_asset_image: (asset: Pointer) => Pointer;
    sage_asset_bytes: (asset: Pointer, size: Pointer) => Pointer;
    sage_entity_play: (self: Pointer, sound: Pointer) => number;
    sage_entity_sustain: (self: Pointer, sound: Pointer) => number;
    sage_audio_error: (audio: Pointer) => Pointer;
    sage_audio_play: (audio: Pointer, sound: Pointer) => bigint;
    sage_audio_play_music: (audio: Pointer, music: Pointer) => bigint;
    sage_audio_is_playing: (audio: Pointer, voice: bigint) => Flag;
    sage_audio_stop: (audio: Pointer, voice: bigint, fadeSeconds: number) => number;
    sage_audio_fade: (audio: Pointer, voice: bigint, volume: number, seconds: number) => number;
    sage_audio_set_pitch: (audio: Pointer, voice: bigint, pitch: number) => number;
    sage_audio_set_position: (audio: Pointer, voice: bigint, position: Pointer) => number;
    sage_audio_set_volume: (audio: Pointer, channel: Pointer, volume: number) => number;
    sage_audio_set_muted: (audio: Pointer, channel: Pointer, muted: boolean) => number;
    sage_audio_volume: (audio: Pointer, channel: Pointer) => number;
    sage_audio_is_muted: (audio: Pointer, channel: Pointer) => Flag;
    sage_audio_channel_at: (audio: Pointer, index: number) => Pointer;
    sage_audio_set_listener: (audio: Pointer, listener: Pointer) => number;
    sage_audio_preload: (audio: Pointer, path: Pointer) => number;
    sage_audio_unload: (audio: Pointer, path: Pointer) => void;
    sage_audio_get_stats: (returned: Pointer, audio: Pointer) => void;
    sage_bounds_empty: (returned: Pointer) => void;
    sage_bounds_add_point: (returned: Pointer, bounds: Pointer, point: Pointer) => void;
    sage_bounds_union: (returned: Pointer, a: Pointer, b: Pointer) => void;
    sage_bounds_transform: (returned: Pointer, bounds: Pointer, matrix: Pointer) => void;
    sage_rig_check: (rig: Pointer, error: Pointer) => number;
    sage_camera_ray_at: (returned: Pointer, camera: Pointer, size: Pointer, point: Pointer) => void;
    sage_camera_project: (camera: Pointer, size: Pointer, world: Pointer, point: Pointer) => Flag;
    sage_engine_load_data: (engine: Pointer, file: Pointer) => number;
    sage_debug_create: (engine: Pointer, desc: Pointer, error: Pointer) => Pointer;
    sage_debug_destroy: (debug: Pointer) => void;
    sage_debug_error: (debug: Pointer) => Pointer;
    sage_debug_run: (debug: Pointer, line: Pointer) => number;
    sage_debug_rows: (debug: Pointer, panel: number, count: Pointer) => Pointer;
    sage_debug_export_trace: (debug: Pointer, writer: Pointer) => number;
    sage_rgb: (returned: Pointer, hex: number) => void;
    sage_rgba: (returned: Pointer, hex: number, opacity: number) => void;
    sage_canvas_size: (returned: Pointer, canvas: Pointer) => void;
    sage_canvas_error: (canvas: Pointer) => Pointer;
    sage_draw_text: (canvas: Pointer, x: number, y: number, style: Pointer, text: Pointer) => void;
    sage_draw_textf: (canvas: Pointer, x: number, y: number, style: Pointer, format: Pointer, rest: Pointer) => void;
    sage_canvas_measure_text: (returned: Pointer, canvas: Pointer, style: Pointer, text: Pointer) => void;
    sage_draw_rect: (canvas: Pointer, rect: Pointer, style: Pointer) => void;
    sage_draw_circle: (canvas: Pointer, center: Pointer, radius: number, color: Pointer) => void;
    sage_draw_line: (canvas: Pointer, from: Pointer, to: Pointer, width: number, color: Pointer) => void;
    sage_draw_picture: (canvas: Pointer, picture: Pointer, part: Pointer, rect: Pointer, style: Pointer) => void;
    sage_draw_clip: (canvas: Pointer, rect: Pointer) => void;
    sage_draw_line_3d: (canvas: Pointer, from: Pointer, to: Pointer, color: Pointer) => void;
    sage_draw_box_3d: (canvas: Pointer, center: Pointer, halfSize: Pointer, rotation: Pointer, color: Pointer) => void;
    sage_draw_circle_3d: (canvas: Pointer, center: Pointer, axis: Pointer, radius: number, color: Pointer) => void;
    sage_draw_sphere_3d: (canvas: Pointer, center: Pointer, radius: number, color: Pointer) => void;
    sage_font_create: (bytes: Pointer, size: number, allocator: Pointer, error: Pointer) => Pointer;
    sage_font_destroy: (font: Pointer) => void;
    sage_picture_create: (width: number, height: number, rgba: Pointer, allocator: Pointer, error: Pointer) => Pointer;
    sage_picture_create_decoded: (bytes: Pointer, size: number, allocator: Pointer, error: Pointer) => Pointer;
    sage_picture_size: (returned: Pointer, picture: Pointer) => void;
    sage_picture_destroy: (picture: Pointer) => void;
    sage_draw_light: (canvas: Pointer, light: Pointer) => void;
    sage_draw_material: (canvas: Pointer, material: Pointer, shader: Pointer) => void;
    sage_draw_filter: (canvas: Pointer, shader: Pointer) => void;
    sage_draw_pass: (canvas: Pointer, pass: Pointer) => void;
    sage_engine_create: (app: Pointer, platform: Pointer, error: Pointer) => Pointer;
    sage_engine_destroy: (engine: Pointer) => void;
    sage_engine_error: (engine: Pointer) => Pointer;
    sage_engine_fault: (engine: Pointer) => Pointer;
    sage_engine_user: (engine: Pointer) => Pointer;
    sage_engine_bus: (engine: Pointer) => Pointer;
    sage_engine_assets: (engine: Pointer) => Pointer;
    sage_engine_input: (engine: Pointer) => Pointer;
    sage_engine_audio: (engine: Pointer) => Pointer;
    sage_engine_sim: (engine: Pointer) => Pointer;
    sage_engine_rebuild_simulation: (engine: Pointer, scene: Pointer, meshes: Pointer) => number;
    sage_engine_start: (engine: Pointer) => number;
    sage_engine_stop: (engine: Pointer) => number;
    sage_engine_pause: (engine: Pointer) => number;
    sage_engine_resume: (engine: Pointer) => number;
    sage_engine_is_running: (engine: Pointer) => Flag;
    sage_engine_is_paused: (engine: Pointer) => Flag;
    sage_engine_step_once: (engine: Pointer) => void;
    sage_engine_set_time_scale: (engine: Pointer, scale: number) => number;
    sage_engine_frame: (engine: Pointer, elapsedSeconds: number) => number;
    sage_engine_on_frame: (engine: Pointer, callback: Pointer, user: Pointer) => bigint;
    sage_engine_on_step: (engine: Pointer, callback: Pointer, user: Pointer) => bigint;
    sage_engine_remove_callback: (engine: Pointer, handle: bigint) => void;
    sage_engine_canvas: (engine: Pointer) => Pointer;
    sage_engine_display_size: (returned: Pointer, engine: Pointer) => void;
    sage_engine_rig: (returned: Pointer, engine: Pointer) => void;
    sage_engine_set_rig: (engine: Pointer, rig: Pointer) => number;
    sage_engine_camera: (returned: Pointer, engine: Pointer) => void;
    sage_engine_drawn_transform: (returned: Pointer, engine: Pointer, entity: Pointer) => void;
    sage_engine_pick: (engine: Pointer, point: Pointer, pick: Pointer) => Flag;
    sage_engine_set_rewinding: (engine: Pointer, on: boolean) => void;
    sage_engine_is_rewinding: (engine: Pointer) => Flag;
    sage_engine_rewind_left: (engine: Pointer) => number;
    sage_engine_record: (engine: Pointer) => number;
    sage_engine_export_recording: (engine: Pointer, writer: Pointer) => number;
    sage_engine_replay: (engine: Pointer, bytes: Pointer, size: number) => number;
    sage_engine_stop_tape: (engine: Pointer) => number;
    sage_engine_tape: (returned: Pointer, engine: Pointer) => void;
    sage_input_error: (input: Pointer) => Pointer;
    sage_input_action: (returned: Pointer, input: Pointer, player: number, action: Pointer) => void;
    sage_input_device: (input: Pointer, player: number) => number;
    sage_input_pointer: (returned: Pointer, input: Pointer) => void;
    sage_input_lock_pointer: (input: Pointer, locked: boolean) => void;
    sage_input_is_pointer_locked: (input: Pointer) => Flag;
    sage_input_switch_context: (input: Pointer, context: Pointer, on: boolean) => number;
    sage_input_is_context_on: (input: Pointer, context: Pointer) => Flag;
    sage_input_gamepad: (returned: Pointer, input: Pointer, gamepad: number) => void;
    sage_input_assign: (input: Pointer, device: number, gamepad: number, player: number) => number;
    sage_input_label: (returned: Pointer, input: Pointer, control: Pointer) => void;
    sage_input_prompt: (returned: Pointer, input: Pointer, player: number, action: Pointer) => void;
    sage_control_device: (control: Pointer) => number;
    sage_control_at: (index: number) => Pointer;
    sage_input_binding_at: (input: Pointer, index: number) => Pointer;
    sage_input_bind: (input: Pointer, binding: Pointer) => number;
    sage_input_unbind: (input: Pointer, index: number) => number;
    sage_input_rebind: (input: Pointer, index: number, control: Pointer) => number;
    sage_input_reset_bindings: (input: Pointer) => number;
    sage_input_conflicts: (input: Pointer, index: number, control: Pointer, indices: Pointer, capacity: number) => number;
    sage_input_capture: (input: Pointer, index: number) => number;
    sage_input_cancel_capture: (input: Pointer) => void;
    sage_input_is_capturing: (input: Pointer) => Flag;
    sage_input_export_bindings: (input: Pointer, writer: Pointer) => number;
    sage_input_import_bindings: (input: Pointer, json: Pointer, size: number) => number;
    sage_input_feed: (input: Pointer, event: Pointer) => number;
    sage_input_feed_control: (input: Pointer, control: Pointer, value: number) => number;
    sage_input_events: (input: Pointer, count: Pointer) => Pointer;
    sage_input_is_held: (input: Pointer, control: Pointer) => Flag;
    sage_input_set_typing: (input: Pointer, typing: boolean) => void;
    sage_input_is_typing: (input: Pointer) => Flag;
    sage_level_engine: (level: Pointer) => Pointer;
    sage_level_get_config: (level: Pointer) => Pointer;
    sage_level_scene: (level: Pointer) => Pointer;
    sage_level_meshes: (level: Pointer) => Pointer;
    sage_engine_add_level: (engine: Pointer, config: Pointer) => number;
    sage_engine_add_level_class: (engine: Pointer, levelClass: Pointer) => number;
    sage_engine_load_level: (engine: Pointer, name: Pointer) => number;
    sage_engine_activate_level: (engine: Pointer, name: Pointer) => number;
    sage_engine_change_level: (engine: Pointer, name: Pointer, spawnPoint: Pointer) => number;
    sage_engine_unload_level: (engine: Pointer, name: Pointer) => number;
    sage_entity_change_level: (self: Pointer, name: Pointer, spawnPoint: Pointer) => number;
    sage_engine_level: (engine: Pointer) => Pointer;
    sage_engine_is_loading: (engine: Pointer, progress: Pointer) => Flag;
    sage_engine_is_level_loaded: (engine: Pointer, name: Pointer) => Flag;
    sage_look_default: (returned: Pointer) => void;
    sage_look_check: (look: Pointer, error: Pointer) => number;
    sage_model_retain: (model: Pointer) => Pointer;
    sage_model_release: (model: Pointer) => void;
    sage_model_find_node: (model: Pointer, name: Pointer) => number;
    sage_model_find_clip: (model: Pointer, name: Pointer) => number;
    sage_engine_connect: (engine: Pointer, desc: Pointer) => number;
    sage_engine_disconnect: (engine: Pointer) => number;
    sage_engine_client: (engine: Pointer) => Pointer;
    sage_node_position: (returned: Pointer, entity: Pointer) => void;
    sage_node_rotation: (returned: Pointer, entity: Pointer) => void;
    sage_node_transform: (returned: Pointer, entity: Pointer) => void;
    sage_node_set_position: (entity: Pointer, position: Pointer) => number;
    sage_node_set_rotation: (entity: Pointer, rotation: Pointer) => number;
    sage_node_set_pose: (entity: Pointer, position: Pointer, rotation: Pointer) => number;
    sage_node_look_at: (entity: Pointer, point: Pointer) => number;
    sage_node_teleport: (entity: Pointer, position: Pointer, rotation: Pointer) => number;
    sage_node_set_scale: (entity: Pointer, scale: Pointer) => number;
    sage_node_set_visible: (entity: Pointer, visible: boolean) => number;
    sage_node_set_tint: (entity: Pointer, rgba: number) => number;
    sage_node_set_mesh: (entity: Pointer, name: Pointer) => number;
    sage_mesh_key: (name: Pointer, key: Pointer) => void;
    sage_node_attach: (child: Pointer, parent: Pointer, keep: number) => number;
    sage_node_detach: (child: Pointer) => number;
    sage_node_parent: (returned: Pointer, entity: Pointer) => void;
    sage_node_first_child: (returned: Pointer, entity: Pointer) => void;
    sage_node_next_sibling: (returned: Pointer, entity: Pointer) => void;
    sage_batch_nodes: (returned: Pointer, batch: Pointer) => void;
    sage_nodes_set_position: (nodes: Pointer, index: number, position: Pointer) => number;
    sage_nodes_set_rotation: (nodes: Pointer, index: number, rotation: Pointer) => number;
    sage_nodes_set_scale: (nodes: Pointer, index: number, scale: Pointer) => number;
    sage_body_set_velocity: (entity: Pointer, velocity: Pointer) => number;
    sage_body_set_angular_velocity: (entity: Pointer, velocity: Pointer) => number;
    sage_body_add_force: (entity: Pointer, force: Pointer) => number;
    sage_body_add_force_at: (entity: Pointer, force: Pointer, point: Pointer) => number;
    sage_body_add_torque: (entity: Pointer, torque: Pointer) => number;
    sage_body_add_impulse: (entity: Pointer, impulse: Pointer) => number;
    sage_body_add_impulse_at: (entity: Pointer, impulse: Pointer, point: Pointer) => number;
    sage_body_add_angular_impulse: (entity: Pointer, impulse: Pointer) => number;
    sage_body_wake: (entity: Pointer) => number;
    sage_character_walk: (entity: Pointer, velocity: Pointer) => number;
    sage_character_jump: (entity: Pointer, speed: number) => number;
    sage_trigger_occupants: (trigger: Pointer, ids: Pointer, capacity: number) => number;
    sage_joint_drive: (entity: Pointer, motor: number, target: number) => number;
    sage_physics_involves: (self: Pointer, event: Pointer, other: Pointer) => Flag;
    sage_physics_cast_ray: (sim: Pointer, ray: Pointer, filter: Pointer, hits: Pointer, capacity: number) => number;
    sage_physics_cast_shape: (sim: Pointer, shape: Pointer, ray: Pointer, filter: Pointer, hits: Pointer, capacity: number) => number;
    sage_physics_overlap: (sim: Pointer, shape: Pointer, position: Pointer, filter: Pointer, hits: Pointer, capacity: number) => number;
    sage_engine_save: (engine: Pointer, slot: Pointer, desc: Pointer) => number;
    sage_engine_load_save: (engine: Pointer, slot: Pointer) => number;
    sage_engine_load_previous_save: (engine: Pointer, slot: Pointer) => number;
    sage_engine_delete_save: (engine: Pointer, slot: Pointer) => number;
    sage_engine_is_storage_busy: (engine: Pointer) => Flag;
    sage_engine_save_info: (engine: Pointer, slot: Pointer, info: Pointer) => number;
    sage_engine_list_saves: (engine: Pointer, infos: Pointer, capacity: number, count: Pointer) => number;
    sage_engine_export_save: (engine: Pointer, desc: Pointer, writer: Pointer) => number;
    sage_engine_import_save: (engine: Pointer, bytes: Pointer, size: number) => number;
    sage_engine_setting: (engine: Pointer, key: Pointer) => Pointer;
    sage_engine_set_setting: (engine: Pointer, key: Pointer, text: Pointer) => number;
    sage_engine_setting_number: (engine: Pointer, key: Pointer, fallback: number) => number;
    sage_engine_set_setting_number: (engine: Pointer, key: Pointer, number: number) => number;
    sage_migration_rename_class: (migration: Pointer, from: Pointer, to: Pointer) => void;
    sage_migration_rename: (migration: Pointer, className: Pointer, from: Pointer, to: Pointer) => void;
    sage_migration_remove: (migration: Pointer, className: Pointer, path: Pointer) => void;
    sage_migration_rename_level: (migration: Pointer, from: Pointer, to: Pointer) => void;
    sage_migration_rename_tag: (migration: Pointer, from: Pointer, to: Pointer) => void;
    sage_migration_rename_event: (migration: Pointer, from: Pointer, to: Pointer) => void;
    sage_migration_fail: (migration: Pointer, format: Pointer, rest: Pointer) => void;
    sage_migration_next: (migration: Pointer, className: Pointer) => Flag;
    sage_migration_get: (migration: Pointer, path: Pointer, type: Pointer, value: Pointer, size: number) => Flag;
    sage_migration_set: (migration: Pointer, path: Pointer, type: Pointer, value: Pointer) => void;
    sage_migration_despawn: (migration: Pointer) => void;
    sage_mesh_source_create: (allocator: Pointer, error: Pointer) => Pointer;
    sage_mesh_source_retain: (source: Pointer) => Pointer;
    sage_mesh_source_release: (source: Pointer) => void;
    sage_mesh_source_add: (source: Pointer, name: Pointer, parts: Pointer, count: number, error: Pointer) => number;
    sage_mesh_source_find: (source: Pointer, name: Pointer, count: Pointer) => Pointer;
    sage_scene_create: (allocator: Pointer, error: Pointer) => Pointer;
    sage_scene_retain: (scene: Pointer) => Pointer;
    sage_scene_release: (scene: Pointer) => void;
    sage_scene_add_instance: (scene: Pointer, instance: Pointer, error: Pointer) => number;
    sage_scene_add_collider: (scene: Pointer, collider: Pointer, name: Pointer, error: Pointer) => number;
    sage_scene_add_geometry: (scene: Pointer, geometry: Pointer, key: Pointer, error: Pointer) => number;
    sage_scene_add_spawn_point: (scene: Pointer, point: Pointer, error: Pointer) => number;
    sage_scene_add_entity: (scene: Pointer, placement: Pointer, error: Pointer) => number;
    sage_scene_add_link: (scene: Pointer, link: Pointer, error: Pointer) => number;
    sage_scene_add_light: (scene: Pointer, light: Pointer, error: Pointer) => number;
    sage_scene_add_mounted_light: (scene: Pointer, light: Pointer, mount: Pointer, error: Pointer) => number;
    sage_scene_add_camera: (scene: Pointer, camera: Pointer, error: Pointer) => number;
    sage_scene_add_sound: (scene: Pointer, sound: Pointer, error: Pointer) => number;
    sage_scene_add_warning: (scene: Pointer, text: Pointer, error: Pointer) => number;
    sage_scene_set_look: (scene: Pointer, look: Pointer, error: Pointer) => number;
    sage_scene_set_rig: (scene: Pointer, rig: Pointer, error: Pointer) => number;
    sage_scene_set_physics: (scene: Pointer, settings: Pointer, error: Pointer) => number;
    sage_scene_instances: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_colliders: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_spawn_points: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_entities: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_links: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_lights: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_cameras: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_sounds: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_warnings: (scene: Pointer, count: Pointer) => Pointer;
    sage_scene_look: (scene: Pointer) => Pointer;
    sage_scene_rig: (scene: Pointer) => Pointer;
    sage_scene_physics: (scene: Pointer) => Pointer;
    sage_scene_find_geometry: (scene: Pointer, key: bigint) => Pointer;
    sage_scene_collider_name: (scene: Pointer, index: number) => Pointer;
    sage_scene_find_spawn_point: (scene: Pointer, name: Pointer) => Pointer;
    sage_scene_hash: (scene: Pointer) => bigint;
    sage_transform_is_finite: (transform: Pointer) => Flag;
    sage_transform_point: (returned: Pointer, transform: Pointer, point: Pointer) => void;
    sage_transform_combine: (returned: Pointer, parent: Pointer, local: Pointer) => void;
    sage_transform_relative: (returned: Pointer, parent: Pointer, world: Pointer) => void;
    sage_transform_matrix: (returned: Pointer, transform: Pointer) => void;
    sage_mat4_mul: (returned: Pointer, a: Pointer, b: Pointer) => void;
    sage_mat4_point: (returned: Pointer, matrix: Pointer, point: Pointer) => void;
    sage_mat4_inverse: (matrix: Pointer, inverse: Pointer) => Flag;
    sage_mat4_decompose: (returned: Pointer, matrix: Pointer) => void;
    sage_quat_look: (returned: Pointer, forward: Pointer) => void;
    sage_world_schema_create: (game: Pointer, allocator: Pointer, error: Pointer) => Pointer;
    sage_world_create: (desc: Pointer, error: Pointer) => Pointer;
    sage_world_scene: (sim: Pointer) => Pointer;
    sage_world_meshes: (sim: Pointer) => Pointer;
    sage_world_placed: (returned: Pointer, sim: Pointer, index: number) => void;
    sg_ip_parse: (text: Pointer, length: number, ip: Pointer) => Flag;
    sg_ip_format: (ip: Pointer, text: Pointer) => void;
    sg_ip_is_v4: (ip: Pointer) => Flag;
    sg_ip_is_loopback: (ip: Pointer) => Flag;
    sg_ip_limit_key: (ip: Pointer) => bigint;
    sg_host_is_loopback: (host: Pointer, length: number) => Flag;
    sg_room_path: (room: Pointer, path: Pointer) => void;
    sg_access_check: (access: Pointer, error: Pointer) => number;
    sg_access_trusts: (access: Pointer, peer: Pointer) => Flag;
    sg_upgrade_read: (access: Pointer, request: Pointer, upgrade: Pointer, error: Pointer) => number;
    sg_upgrade_check_room: (upgrade: Pointer, room: Pointer, error: Pointer) => number;
    sg_engine_view: (engine: Pointer) => Pointer;
    sg_app_name: (app: Pointer) => Pointer;
    sg_debug_report: (debug: Pointer, writer: Pointer) => number;
    sg_input_lend_pointer: (input: Pointer, lent: boolean) => void;
    sg_input_note_pointer: (input: Pointer, isFinger: boolean) => void;
    sg_reload_create: (engine: Pointer) => Pointer;
    sg_reload_destroy: (reload: Pointer) => void;
    sg_reload_file: (reload: Pointer, path: Pointer) => void;
    sg_reload_update: (reload: Pointer) => number;
    sg_reload_problem: (reload: Pointer) => Pointer;
    sg_reload_hand_over: (reload: Pointer, devices: boolean, writer: Pointer, error: Pointer) => number;
    sg_reload_take_over: (reload: Pointer, bytes: Pointer, size: number) => void;
    sg_reload_silence: (reload: Pointer) => void;
    sg_renderer_create: (desc: Pointer, error: Pointer) => Pointer;
    sg_renderer_destroy: (renderer: Pointer) => void;
    sg_renderer_draw: (renderer: Pointer, view: Pointer, target: Pointer, error: Pointer) => number;
    sg_renderer_read: (renderer: Pointer, target: Pointer, rgba: Pointer, error: Pointer) => number;
    sg_renderer_stats: (returned: Pointer, renderer: Pointer) => void;
    sg_renderer_set_quality: (renderer: Pointer, quality: number) => void;
    sg_renderer_quality: (renderer: Pointer) => number;
    sg_renderer_set_resolution_scale: (renderer: Pointer, scale: number) => void;
    sg_renderer_context_lost: (renderer: Pointer) => void;
    sg_web_create: (options: Pointer, error: Pointer) => Pointer;
    sg_web_destroy: (host: Pointer) => void;
    sg_web_create_schema: (error: Pointer) => Pointer;
    sg_web_name: () => Pointer;
    sg_web_data_path: (index: number) => Pointer;
    sg_web_memory_in_use: () => number;
    sg_web_create_debug: (engine: Pointer, error: Pointer) => Pointer;
    sg_web_subscribe: (returned: Pointer, bus: Pointer, id: Pointer, subscriptions: Pointer, callback: Pointer) => void;
    sg_web_add_callback: (engine: Pointer, eachStep: boolean, callback: Pointer) => bigint;
    sg_web_visit: (visit: Pointer, context: Pointer, name: Pointer) => void;
    sg_web_connect: (engine: Pointer, join: Pointer, socket: Pointer) => number;
    sg_web_reconnect: (client: Pointer, socket: Pointer) => number;
    sg_web_record_names: () => Pointer;
    sg_web_record_numbers: () => Pointer;
    sg_web_declarations: () => Pointer;
    sg_physics_has_classes: (schema: Pointer) => Flag;
    sg_physics_warm_up: (schema: Pointer) => void;
}

/** What C calls. None may throw, since that would unwind through C. */
export interface Imports {
    sg_js_log: (user: Pointer, level: number, status: number, message: Pointer) => void;
    sg_js_seconds: (user: Pointer) => number;
    sg_js_event: (callback: Pointer, event: Pointer) => number;
    sg_js_frame: (engine: Pointer, callback: Pointer, frame: Pointer) => void;
    sg_js_file_open: (user: Pointer, path: Pointer) => Pointer;
    sg_js_file_poll: (user: Pointer, request: Pointer, read: Pointer, error: Pointer) => number;
    sg_js_file_close: (user: Pointer, request: Pointer) => void;
    sg_js_storage_read: (user: Pointer, name: Pointer, limit: number, into: Pointer, error: Pointer) => number;
    sg_js_storage_list: (user: Pointer, visit: Pointer, context: Pointer, error: Pointer) => number;
    sg_js_storage_change: (user: Pointer, change: Pointer, ticket: Pointer, error: Pointer) => number;
    sg_js_storage_poll: (user: Pointer, ticket: number, done: Pointer, error: Pointer) => number;
    sg_js_storage_now: (user: Pointer) => bigint;
    sg_js_socket_send: (socket: Pointer, bytes: Pointer, size: number) => void;
    sg_js_socket_receive: (socket: Pointer, bytes: Pointer, size: Pointer) => number;
    sg_js_socket_close: (socket: Pointer) => void;
    sg_js_confirmed: (user: Pointer, tick: bigint, hash: bigint) => void;
    sg_js_display_size: (returned: Pointer, user: Pointer) => void;
    sg_js_display_begin: (target: Pointer) => boolean;
    sg_js_label_key: (user: Pointer, control: Pointer, label: Pointer) => boolean;
    sg_js_lock_pointer: (user: Pointer, locked: Flag) => void;
    sg_js_clip_load: (user: Pointer, bytes: Pointer, size: number, stream: Flag, error: Pointer) => Pointer;
    sg_js_clip_poll: (user: Pointer, clip: Pointer, ready: Pointer, error: Pointer) => number;
    sg_js_clip_unload: (user: Pointer, clip: Pointer) => void;
    sg_js_voice_start: (user: Pointer, clip: Pointer, mix: Pointer) => Pointer;
    sg_js_voice_update: (user: Pointer, voice: Pointer, mix: Pointer) => boolean;
    sg_js_voice_stop: (user: Pointer, voice: Pointer) => void;
    sg_js_physics_load: (neededNow: Flag) => number;
}

/** A game has the layout of each struct that the runtime's source names in quotes. */
export interface Records {
    sage_error: {
        status: number;
        message: string;
    };
    sage_allocator: {
        reallocate: Pointer;
        user: Pointer;
    };
    sage_logger: {
        write: Pointer;
        user: Pointer;
        level: Enums['sage_log_level'];
    };
    sage_scaled_add: {
        stride: number;
        to: number;
        from: number;
        size: number;
        scale: number;
        bounded: boolean;
        low: number;
        high: number;
    };
    sage_named_state: {
        name: string;
    };
    sage_player_state: {
        index: number;
    };
    sage_machine_mode: {
        state: number;
        enter: Pointer;
        update: Pointer;
        exit: Pointer;
    };
    sage_transition: {
        from: number;
        to: number;
        on: Pointer;
        automatic: boolean;
        guard: Pointer;
    };
    sage_machine: {
        modes: Pointer;
        modeCount: number;
        transitions: Pointer;
        transitionCount: number;
    };
    sage_machine_state: {
        state: number;
        previous: number;
        ticks: number;
        leaving: boolean;
    };
    sage_machine_change: {
        machine: string;
        from: number;
        to: number;
    };
    sage_bus_desc: {
        schema: Pointer;
        passLimit: number;
        maxEvents: number;
        allocator: Records['sage_allocator'];
        logger: Records['sage_logger'];
    };
    sage_token: {
        bus: Pointer;
        number: bigint;
    };
    sage_subscriber: {
        id: string | null;
        receive: Pointer;
        user: Pointer;
        subscriptions: Pointer;
    };
    sage_failure: {
        status: number;
        event: string | null;
        subscriber: string | null;
        entity: number;
        behavior: string | null;
        message: string | null;
    };
    sage_bus_stats: {
        waiting: bigint;
        delivered: bigint;
        dropped: bigint;
    };
    sage_observer: {
        onEvent: Pointer;
        enter: Pointer;
        leave: Pointer;
        user: Pointer;
    };
    sage_writer: {
        allocator: Records['sage_allocator'];
        data: Pointer;
        size: number;
        capacity: number;
        failed: boolean;
    };
    sage_reader: {
        data: Pointer;
        size: number;
        position: number;
        failed: boolean;
    };
    sage_timer: {
        event: Pointer;
        ticks: number;
        interval: number;
    };
    sage_ref: {
        id: number;
        serial: bigint;
        sim: bigint;
    };
    sage_query: {
        tag: string | null;
        className: string | null;
        name: string | null;
        behavior: Pointer;
        withoutTag: string | null;
        id: string | null;
    };
    sage_cursor: {
        sim: Pointer;
        query: Records['sage_query'];
        from: bigint;
        end: bigint;
        labelChanges: bigint;
        next: number;
        count: number;
        found: ReadonlyArray<number>;
    };
    sage_run: {
        count: number;
        ids: ReadonlyArray<number>;
        states: ReadonlyArray<Pointer>;
        sim: Pointer;
        query: Records['sage_query'];
        behavior: Pointer;
        changes: Pointer;
        seen: bigint;
        from: bigint;
        end: bigint;
        block: number;
        at: number;
        writes: boolean;
    };
    sage_action: {
        name: string | null;
        kind: Enums['sage_action_kind'];
        min: number;
        max: number;
        label: string | null;
    };
    sage_action_value: {
        x: number;
        y: number;
        down: boolean;
        player: number;
    };
    sage_event_type: {
        name: string | null;
        payload: Pointer;
        action: Pointer;
    };
    sage_event: {
        type: Pointer;
        payload: Pointer;
        sender: number;
        target: number;
        senderName: string | null;
        targetName: string | null;
    };
    sage_entity: {
        sim: Pointer;
        id: number;
    };
    sage_operation: {
        name: string | null;
        state: Pointer;
        arguments: Pointer;
        result: Pointer;
        call: Pointer;
    };
    sage_behavior: {
        name: string | null;
        state: Pointer;
        defaults: Pointer;
        update: Pointer;
        updateBatch: Pointer;
        onEvent: Pointer;
        onEventBatch: Pointer;
        subscriptions: Pointer;
        onSpawn: Pointer;
        onDespawn: Pointer;
        onRestore: Pointer;
        onWrite: Pointer;
        operations: Pointer;
        needs: Pointer;
        machine: Pointer;
        library: boolean;
        onSwitch: Pointer;
    };
    sage_override: {
        value: Pointer;
        size: number;
        offset: number;
        behavior: Pointer;
        path: string | null;
    };
    sage_pool: {
        prewarm: number;
        cap: number;
        recycle: boolean;
    };
    sage_class: {
        name: string | null;
        behaviors: Pointer;
        tags: Pointer;
        overrides: Pointer;
        pool: Records['sage_pool'];
    };
    sage_game: {
        name: string | null;
        classes: Pointer;
        events: Pointer;
        includes: Pointer;
        library: boolean;
        format1: Pointer;
        systems: Pointer;
    };
    sage_vec2: {
        x: number;
        y: number;
    };
    sage_vec3: {
        x: number;
        y: number;
        z: number;
    };
    sage_vec4: {
        x: number;
        y: number;
        z: number;
        w: number;
    };
    sage_quat: {
        x: number;
        y: number;
        z: number;
        w: number;
    };
    sage_session_join: {
        player: number;
        returning: boolean;
        name: string;
    };
    sage_session_leave: {
        player: number;
        reason: Enums['sage_drop_reason'];
        seatHeld: boolean;
    };
    sage_hello: {
        room: string;
        token: string;
        name: string;
        identity: bigint;
        fingerprint: bigint;
    };
    sage_server_desc: {
        sim: Pointer;
        maxPlayers: number;
        timeoutSeconds: number;
        seatHoldSeconds: number;
        admit: Pointer;
        dropped: Pointer;
        user: Pointer;
    };
    sage_server_stats: {
        connections: number;
        players: number;
        heldSeats: number;
        bytesSent: bigint;
        bytesReceived: bigint;
        messagesSent: bigint;
        messagesReceived: bigint;
        joins: bigint;
        lateInputs: bigint;
        resyncs: bigint;
        drops: ReadonlyArray<bigint>;
    };
    sage_client_desc: {
        sim: Pointer;
        bus: Pointer;
        transport: Records['sage_transport'];
        room: string | null;
        token: string | null;
        name: string | null;
        identity: bigint;
        inputDelay: number;
        maxPrediction: number;
        timeoutSeconds: number;
        onPhase: Pointer;
        onConfirmed: Pointer;
        user: Pointer;
    };
    sage_client_stats: {
        state: Enums['sage_client_state'];
        reason: Enums['sage_drop_reason'];
        player: number;
        players: number;
        tick: bigint;
        confirmedTick: bigint;
        confirmedHash: bigint;
        roundTrip: number;
        rollbacks: bigint;
        rerunSteps: bigint;
        stalls: bigint;
        resyncs: bigint;
        bytesSent: bigint;
        bytesReceived: bigint;
    };
    sage_connection_news: {
        player: number;
        reason: Enums['sage_drop_reason'];
        message: string;
    };
    sage_workers: {
        run: Pointer;
        user: Pointer;
        count: number;
    };
    sage_sim_desc: {
        game: Pointer;
        schema: Pointer;
        bus: Pointer;
        name: string | null;
        seed: bigint;
        data: Pointer;
        stepRate: number;
        maxSteps: number;
        maxEntities: number;
        passLimit: number;
        maxEvents: number;
        level: string | null;
        levelHash: bigint;
        extension: Pointer;
        extensionUser: Pointer;
        allocator: Records['sage_allocator'];
        logger: Records['sage_logger'];
        workers: Records['sage_workers'];
        host: Pointer;
    };
    sage_advance: {
        steps: number;
        droppedSeconds: number;
        fraction: number;
    };
    sage_action_state: {
        x: number;
        y: number;
        down: boolean;
        pressed: boolean;
        released: boolean;
    };
    sage_difference: {
        tick: bigint;
        entity: number;
        className: string | null;
        behavior: string | null;
        field: string;
        before: string;
        after: string;
    };
    sage_extension: {
        name: string | null;
        beginStep: Pointer;
        step: Pointer;
        hash: Pointer;
        save: Pointer;
        prepareRestore: Pointer;
        restore: Pointer;
        release: Pointer;
        write: Pointer;
        read: Pointer;
        diff: Pointer;
        destroy: Pointer;
        create: Pointer;
        state: Pointer;
        defaults: Pointer;
        fingerprint: Pointer;
        size: Pointer;
    };
    sage_transport: {
        send: Pointer;
        receive: Pointer;
        close: Pointer;
        user: Pointer;
    };
    sage_link_conditions: {
        delay: number;
        jitter: number;
        loss: number;
        duplication: number;
        reordering: number;
    };
    sage_link_desc: {
        conditions: Records['sage_link_conditions'];
        seed: bigint;
        allocator: Records['sage_allocator'];
    };
    sage_none: {
        unused: number;
    };
    sage_field: {
        name: string | null;
        type: Pointer;
        offset: number;
        size: number;
        count: number;
    };
    sage_enumerator: {
        name: string | null;
        value: number;
    };
    sage_type: {
        name: string | null;
        kind: Enums['sage_kind'];
        size: number;
        fields: Pointer;
        enumerators: Pointer;
    };
    sage_fading_clip: {
        clip: string;
        time: number;
        speed: number;
        weight: number;
        once: boolean;
    };
    sage_animator_state: {
        clip: string;
        time: number;
        speed: number;
        once: boolean;
        finished: boolean;
        fadeLeft: number;
        fading: ReadonlyArray<Records['sage_fading_clip']>;
        slowing: number;
    };
    sage_finished_clip: {
        clip: string;
    };
    sage_play_desc: {
        clip: string | null;
        speed: number;
        fade: number;
        once: boolean;
        restart: boolean;
    };
    sage_socket_state: {
        bone: string;
        offset: Records['sage_transform'];
    };
    sage_asset_report: {
        path: string;
        progress: number;
        message: string;
    };
    sage_sound_desc: {
        path: string | null;
        channel: string | null;
        volume: number;
        pitch: number;
        fadeIn: number;
        priority: number;
        place: Enums['sage_sound_place'];
        position: Records['sage_vec3'];
        minDistance: number;
        maxDistance: number;
        stream: boolean;
        loop: boolean;
        whilePaused: boolean;
    };
    sage_sound_state: {
        path: string;
        channel: string;
        volume: number;
        pitch: number;
        minDistance: number;
        maxDistance: number;
        fade: number;
        priority: number;
        playing: boolean;
        loop: boolean;
        stream: boolean;
    };
    sage_audio_stats: {
        playing: number;
        voices: number;
        clips: number;
        stolen: bigint;
    };
    sage_bounds: {
        min: Records['sage_vec3'];
        max: Records['sage_vec3'];
    };
    sage_lens: {
        fovY: number;
        orthoHeight: number;
        nearPlane: number;
        farPlane: number;
    };
    sage_camera: {
        position: Records['sage_vec3'];
        rotation: Records['sage_quat'];
        lens: Records['sage_lens'];
    };
    sage_rig: {
        kind: Enums['sage_rig_kind'];
        target: string;
        offset: Records['sage_vec3'];
        yaw: number;
        pitch: number;
        distance: number;
        lag: number;
        clearance: number;
        turnWithTarget: boolean;
        lens: Records['sage_lens'];
        held: string;
    };
    sage_data_file: {
        path: string | null;
        type: Pointer;
        value: Pointer;
        cosmetic: boolean;
    };
    sage_command: {
        name: string | null;
        help: string | null;
        run: Pointer;
    };
    sage_debug_desc: {
        now: Pointer;
        user: Pointer;
        inWindow: boolean;
    };
    sage_debug_row: {
        label: string;
        value: string;
        command: string;
        marked: boolean;
    };
    sage_color: {
        r: number;
        g: number;
        b: number;
        a: number;
    };
    sage_rect: {
        x: number;
        y: number;
        width: number;
        height: number;
    };
    sage_text_style: {
        size: number;
        color: Records['sage_color'];
        align: Enums['sage_align'];
        vertical: Enums['sage_align'];
        wrap: number;
        shadow: boolean;
        font: Pointer;
    };
    sage_shape_style: {
        color: Records['sage_color'];
        radius: number;
        border: number;
        angle: number;
    };
    sage_shader: {
        name: string | null;
        fragment: string | null;
        vertex: string | null;
        parameters: ReadonlyArray<Records['sage_vec4']>;
    };
    sage_pass_info: {
        view: ReadonlyArray<number>;
        projection: ReadonlyArray<number>;
        viewProjection: ReadonlyArray<number>;
        eye: Records['sage_vec3'];
        width: number;
        height: number;
        context: number;
    };
    sage_pass: {
        stage: Enums['sage_pass_stage'];
        draw: Pointer;
        user: Pointer;
    };
    sage_frame: {
        number: bigint;
        elapsed: number;
        seconds: number;
        steps: number;
        fraction: number;
        droppedSeconds: number;
    };
    sage_app: {
        name: string | null;
        game: Pointer;
        controls: Records['sage_controls'];
        root: string | null;
        levels: Pointer;
        levelClasses: Pointer;
        properties: Pointer;
        firstLevel: string | null;
        user: Pointer;
        stateSize: number;
        setup: Pointer;
        frame: Pointer;
        teardown: Pointer;
        seed: bigint;
        data: Pointer;
        stepRate: number;
        maxSteps: number;
        maxEntities: number;
        passLimit: number;
        maxEvents: number;
        physicsThreads: number;
        checkDeterminism: boolean;
        rewindSeconds: number;
        allocator: Records['sage_allocator'];
        logger: Records['sage_logger'];
        saves: Records['sage_save_rules'];
        workers: Records['sage_workers'];
        commands: Pointer;
        dataFiles: Pointer;
        rewindBytes: number;
    };
    sage_display_size: {
        width: number;
        height: number;
        pixelRatio: number;
    };
    sage_pick: {
        entity: number;
        point: Records['sage_vec3'];
        normal: Records['sage_vec3'];
        distance: number;
    };
    sage_replay_failure: {
        message: string;
    };
    sage_tape: {
        mode: Enums['sage_tape_mode'];
        position: bigint;
        length: bigint;
        unverified: boolean;
        skipped: bigint;
    };
    sage_flag: {
        name: string | null;
        help: string | null;
        given: Pointer;
        value: Pointer;
        valueName: string | null;
        number: Pointer;
        min: number;
        max: number;
    };
    sage_binding: {
        action: Pointer;
        control: string | null;
        context: string | null;
        direction: Enums['sage_direction'];
        kind: Enums['sage_binding_kind'];
        edge: Enums['sage_edge'];
        threshold: number;
        deadZone: number;
        scale: number;
        invertX: boolean;
        invertY: boolean;
        min: number;
        max: number;
        player: number;
    };
    sage_input_context: {
        name: string | null;
        exclusive: boolean;
        on: boolean;
    };
    sage_controls: {
        bindings: Pointer;
        contexts: Pointer;
        gamepadPerPlayer: boolean;
    };
    sage_device_change: {
        device: Enums['sage_device_kind'];
        player: number;
    };
    sage_gamepad_change: {
        gamepad: number;
        player: number;
        connected: boolean;
    };
    sage_capture: {
        binding: number;
        control: string;
        conflicts: number;
    };
    sage_gamepad: {
        connected: boolean;
        player: number;
        name: string;
    };
    sage_label: {
        text: string;
    };
    sage_device_event: {
        kind: Enums['sage_device_event_kind'];
        control: string | null;
        x: number;
        y: number;
        id: number;
        repeat: boolean;
        text: string;
    };
    sage_level_config: {
        name: string | null;
        path: string | null;
        className: string | null;
        data: Pointer;
    };
    sage_level_class: {
        name: string | null;
        stateSize: number;
        load: Pointer;
        activate: Pointer;
        deactivate: Pointer;
        unload: Pointer;
    };
    sage_level_news: {
        name: string;
        progress: number;
    };
    sage_level_failure: {
        name: string;
        message: string;
    };
    sage_level_request: {
        name: string;
        spawnPoint: string;
    };
    sage_light: {
        kind: Enums['sage_light_kind'];
        position: Records['sage_vec3'];
        direction: Records['sage_vec3'];
        color: Records['sage_vec3'];
        intensity: number;
        range: number;
        innerAngle: number;
        outerAngle: number;
    };
    sage_sun: {
        direction: Records['sage_vec3'];
        color: Records['sage_vec3'];
        intensity: number;
    };
    sage_sky: {
        zenith: Records['sage_vec3'];
        horizon: Records['sage_vec3'];
        ground: Records['sage_vec3'];
        intensity: number;
        clouds: number;
        stars: number;
    };
    sage_fog: {
        density: number;
        start: number;
        height: number;
        heightFalloff: number;
        color: Records['sage_vec3'];
    };
    sage_environment: {
        sun: Records['sage_sun'];
        sky: Records['sage_sky'];
        fog: Records['sage_fog'];
        ambient: number;
        shadowDistance: number;
    };
    sage_post_processing: {
        antialiasing: Enums['sage_antialiasing'];
        toneMapping: Enums['sage_tone_mapping'];
        exposure: number;
        bloom: number;
        bloomThreshold: number;
        ambientOcclusion: number;
        occlusionRadius: number;
        saturation: number;
        vignette: number;
        outlineWidth: number;
    };
    sage_look: {
        environment: Records['sage_environment'];
        postProcessing: Records['sage_post_processing'];
    };
    sage_image: {
        name: string | null;
        bytes: Pointer;
        size: number;
        width: number;
        height: number;
    };
    sage_mesh: {
        name: string | null;
        surfaces: Pointer;
        surfaceCount: number;
        triangleCount: number;
        bounds: Records['sage_bounds'];
        morphCount: number;
        morphWeights: Pointer;
        morphNames: Pointer;
        extras: string | null;
    };
    sage_model_light: {
        name: string | null;
        kind: Enums['sage_light_kind'];
        color: Records['sage_vec3'];
        intensity: number;
        range: number;
        innerAngle: number;
        outerAngle: number;
    };
    sage_model_camera: {
        name: string | null;
        orthographic: boolean;
        fov: number;
        halfHeight: number;
        nearPlane: number;
        farPlane: number;
    };
    sage_model_node: {
        name: string | null;
        parent: number;
        descendantCount: number;
        local: Records['sage_transform'];
        world: Records['sage_mat4'];
        mesh: Pointer;
        skin: Pointer;
        light: Pointer;
        camera: Pointer;
        morphWeights: Pointer;
        extras: string | null;
    };
    sage_clip: {
        name: string | null;
        duration: number;
        channels: Pointer;
        channelCount: number;
    };
    sage_model: {
        path: string | null;
        hash: bigint;
        nodes: Pointer;
        nodeCount: number;
        sceneNodeCount: number;
        triangleCount: bigint;
        bounds: Records['sage_bounds'];
        meshes: Pointer;
        materials: Pointer;
        images: Pointer;
        skins: Pointer;
        clips: Pointer;
        warnings: Pointer;
        meshCount: number;
        materialCount: number;
        imageCount: number;
        skinCount: number;
        clipCount: number;
        warningCount: number;
    };
    sage_connect_desc: {
        client: Records['sage_client_desc'];
        smoothingSeconds: number;
        snapDistance: number;
    };
    sage_node_state: {
        position: Records['sage_vec3'];
        rotation: Records['sage_quat'];
        scale: Records['sage_vec3'];
        tint: number;
        outline: number;
        glow: number;
        hidden: boolean;
        noShadow: boolean;
        teleports: number;
        mesh: string;
        parent: number;
        firstChild: number;
        nextSibling: number;
        previousSibling: number;
    };
    sage_nodes: {
        states: Pointer;
        batch: Pointer;
        epochs: Pointer;
        count: number;
        now: number;
    };
    sage_physics_settings: {
        gravity: Records['sage_vec3'];
        weightless: boolean;
        maxBodies: number;
        maxContacts: number;
        threads: number;
    };
    sage_shape: {
        kind: Enums['sage_shape_kind'];
        size: Records['sage_vec3'];
        center: Records['sage_vec3'];
        rotation: Records['sage_quat'];
        geometry: bigint;
    };
    sage_geometry: {
        points: Pointer;
        indices: Pointer;
        pointCount: number;
        indexCount: number;
    };
    sage_collider: {
        shape: Records['sage_shape'];
        matrix: Records['sage_mat4'];
        friction: number;
        restitution: number;
        frictionless: boolean;
        layers: number;
    };
    sage_compound_state: {
        count: number;
        parts: ReadonlyArray<Records['sage_shape']>;
    };
    sage_body_state: {
        shape: Records['sage_shape'];
        motion: Enums['sage_motion'];
        mass: number;
        friction: number;
        restitution: number;
        linearDamping: number;
        angularDamping: number;
        gravityScale: number;
        layers: number;
        mask: number;
        continuous: boolean;
        fixedRotation: boolean;
        neverSleeps: boolean;
        reportCollisions: boolean;
        asleep: boolean;
        velocity: Records['sage_vec3'];
        angularVelocity: Records['sage_vec3'];
        force: Records['sage_vec3'];
        torque: Records['sage_vec3'];
    };
    sage_character_state: {
        radius: number;
        height: number;
        feet: number;
        mass: number;
        strength: number;
        maxSlope: number;
        stepHeight: number;
        gravityScale: number;
        layers: number;
        mask: number;
        reportCollisions: boolean;
        walk: Records['sage_vec3'];
        jump: number;
        velocity: Records['sage_vec3'];
        drift: Records['sage_vec3'];
        grounded: boolean;
        ground: number;
        groundNormal: Records['sage_vec3'];
        cramped: boolean;
        crampedRadius: number;
        crampedHeight: number;
        crampedFeet: number;
        carrier: number;
        seated: boolean;
    };
    sage_trigger_state: {
        name: string;
        shape: Records['sage_shape'];
        mask: number;
        count: number;
    };
    sage_joint_state: {
        kind: Enums['sage_joint_kind'];
        body: number;
        other: number;
        anchor: Records['sage_vec3'];
        axis: Records['sage_vec3'];
        otherAnchor: Records['sage_vec3'];
        limited: boolean;
        min: number;
        max: number;
        motor: Enums['sage_motor'];
        target: number;
        strength: number;
        friction: number;
        collide: boolean;
        position: number;
        tied: boolean;
        tiedAnchor: Records['sage_vec3'];
        tiedRotation: Records['sage_quat'];
        tiedLength: number;
        tiedScale: Records['sage_vec3'];
        load: number;
    };
    sage_contact: {
        other: number;
        collider: number;
        point: Records['sage_vec3'];
        normal: Records['sage_vec3'];
        speed: number;
    };
    sage_overlap: {
        other: number;
        trigger: number;
        name: string;
    };
    sage_trigger_overlap: {
        trigger: number;
        other: number;
        name: string;
    };
    sage_collision: {
        entity: number;
        other: number;
        collider: number;
        point: Records['sage_vec3'];
        normal: Records['sage_vec3'];
        speed: number;
    };
    sage_filter: {
        mask: number;
        ignore: number;
    };
    sage_hit: {
        entity: number;
        collider: number;
        distance: number;
        point: Records['sage_vec3'];
        normal: Records['sage_vec3'];
    };
    sage_file_read: {
        done: boolean;
        bytes: Pointer;
        size: number;
        expected: number;
    };
    sage_files: {
        open: Pointer;
        poll: Pointer;
        close: Pointer;
        user: Pointer;
    };
    sage_input_service: {
        user: Pointer;
        labelKey: Pointer;
        lockPointer: Pointer;
        setTyping: Pointer;
    };
    sage_voice_mix: {
        gain: number;
        pitch: number;
        positional: boolean;
        direction: Records['sage_vec3'];
        loop: boolean;
        paused: boolean;
    };
    sage_audio_service: {
        user: Pointer;
        voices: number;
        load: Pointer;
        poll: Pointer;
        unload: Pointer;
        start: Pointer;
        update: Pointer;
        stop: Pointer;
    };
    sage_platform: {
        files: Pointer;
        input: Pointer;
        display: Pointer;
        audio: Pointer;
        storage: Pointer;
    };
    sage_property: {
        name: string | null;
        model: Pointer;
        node: Pointer;
        scene: Pointer;
        meshes: Pointer;
        placement: number;
        value: Pointer;
    };
    sage_property_handler: {
        name: string | null;
        type: Pointer;
        handle: Pointer;
    };
    sage_room: {
        name: string | null;
        sim: Pointer;
        server: Pointer;
        user: Pointer;
        bus: Pointer;
        draining: boolean;
    };
    sage_save_hook: {
        name: string | null;
        type: Pointer;
        defaults: Pointer;
        save: Pointer;
        load: Pointer;
    };
    sage_save_migration: {
        to: number;
        run: Pointer;
    };
    sage_save_rules: {
        version: number;
        migrations: Pointer;
        hooks: Pointer;
    };
    sage_save_desc: {
        title: string | null;
        summary: string | null;
    };
    sage_save_info: {
        slot: string;
        title: string;
        summary: string;
        level: string;
        savedAt: bigint;
        tick: bigint;
        version: number;
        hasPrevious: boolean;
        status: number;
    };
    sage_save_news: {
        slot: string;
        message: string;
        status: number;
        warnings: number;
    };
    sage_instance: {
        model: Pointer;
        mesh: number;
        node: number;
        matrix: Records['sage_mat4'];
        tint: number;
        lodNear: number;
        lodFar: number;
        noShadow: boolean;
        name: string | null;
    };
    sage_spawn_point: {
        name: string | null;
        transform: Records['sage_transform'];
    };
    sage_mount: {
        placement: number;
        local: Records['sage_transform'];
    };
    sage_scene_camera: {
        name: string | null;
        camera: Records['sage_camera'];
        mount: Records['sage_mount'];
    };
    sage_scene_sound: {
        path: string | null;
        channel: string | null;
        volume: number;
        loop: boolean;
        positional: boolean;
        position: Records['sage_vec3'];
        mount: Records['sage_mount'];
    };
    sage_placement: {
        className: string | null;
        id: string | null;
        overrides: Pointer;
        parent: number;
        label: string | null;
        tags: Pointer;
        spawnPoint: string | null;
    };
    sage_scene_link: {
        from: number;
        to: number;
        behavior: Pointer;
        offset: number;
    };
    sage_storage_change: {
        name: string | null;
        previous: string | null;
        bytes: Pointer;
        size: number;
    };
    sage_storage: {
        user: Pointer;
        read: Pointer;
        list: Pointer;
        change: Pointer;
        poll: Pointer;
        now: Pointer;
    };
    sage_transform: {
        position: Records['sage_vec3'];
        rotation: Records['sage_quat'];
        scale: Records['sage_vec3'];
    };
    sage_mat4: {
        m: ReadonlyArray<number>;
    };
    sage_ray: {
        origin: Records['sage_vec3'];
        direction: Records['sage_vec3'];
        length: number;
    };
    sage_world_desc: {
        sim: Records['sage_sim_desc'];
        scene: Pointer;
        meshes: Pointer;
        physicsThreads: number;
    };
    sg_ip: {
        bytes: ReadonlyArray<number>;
    };
    sg_access: {
        origins: string | null;
        trustedProxies: string | null;
    };
    sg_upgrade_request: {
        peer: Records['sg_ip'];
        path: string | null;
        host: string | null;
        origin: string | null;
        forwardedFor: string | null;
    };
    sg_upgrade: {
        client: Records['sg_ip'];
        proxied: boolean;
        hasRoom: boolean;
        room: string;
    };
    sg_display: {
        user: Pointer;
        size: Pointer;
        draw: Pointer;
        drawCalls: Pointer;
    };
    sg_renderer_desc: {
        allocator: Records['sage_allocator'];
        logger: Records['sage_logger'];
        quality: Enums['sg_quality'];
        resolutionScale: number;
        maxTextureSize: number;
        noFloatBuffers: boolean;
        dryRun: boolean;
    };
    sg_render_target: {
        width: number;
        height: number;
        framebuffer: number;
    };
    sg_render_stats: {
        drawCalls: number;
        sceneDrawCalls: number;
        shadowDrawCalls: number;
        shadowPasses: number;
        instances: number;
        culled: number;
        lights: number;
        uploaded: number;
        triangles: bigint;
    };
    sg_web_options: {
        display: boolean;
        checkDeterminism: boolean;
        hasSeed: boolean;
        seed: bigint;
        logLevel: Enums['sage_log_level'];
        quality: Enums['sg_quality'];
        resolutionScale: number;
    };
    sg_web_host: {
        engine: Pointer;
        renderer: Pointer;
        display: Records['sg_display'];
    };
    sg_web_join: {
        room: string | null;
        token: string | null;
        name: string | null;
        identity: bigint;
        inputDelay: number;
        maxPrediction: number;
        timeoutSeconds: number;
        smoothingSeconds: number;
        snapDistance: number;
    };
}

export interface Enums {
    sage_status: 'ok' | 'memory' | 'limit' | 'invalid' | 'not_found' | 'exists' | 'refused' | 'callback' | 'corrupt' | 'mismatch' | 'diverged' | 'io' | 'unsupported';
    sage_log_level: 'default' | 'debug' | 'info' | 'warning' | 'error' | 'none';
    sage_action_kind: 'digital' | 'analog' | 'two_axis';
    sage_reply: 'pass' | 'consumed';
    sage_replay_result: 'stepped' | 'restored' | 'needs_level' | 'finished' | 'failed';
    sage_drop_reason: 'none' | 'left' | 'closed' | 'timed_out' | 'shutdown' | 'kicked' | 'replaced' | 'full' | 'denied' | 'version' | 'malformed' | 'flooding' | 'too_slow' | 'diverged' | 'failed' | 'no_room';
    sage_client_phase: 'before_rollback' | 'after_rollback' | 'before_step' | 'after_step';
    sage_certainty: 'predicted' | 'confirmed';
    sage_client_state: 'connecting' | 'loading' | 'syncing' | 'playing' | 'closed';
    sage_receipt: 'nothing' | 'message' | 'end';
    sage_kind: 'struct' | 'bool' | 'i8' | 'i16' | 'i32' | 'i64' | 'u8' | 'u16' | 'u32' | 'u64' | 'f32' | 'f64' | 'enum' | 'id' | 'string' | 'vec2' | 'vec3' | 'vec4' | 'quat';
    sage_asset_kind: 'auto' | 'bytes' | 'model' | 'image';
    sage_asset_state: 'loading' | 'ready' | 'failed';
    sage_sound_place: 'at_entity' | 'at_position' | 'everywhere';
    sage_rig_kind: 'scene' | 'fixed' | 'follow' | 'first_person' | 'orbit';
    sage_panel: 'stats' | 'inspector' | 'events' | 'timeline' | 'console';
    sage_align: 'start' | 'center' | 'end';
    sage_pass_stage: 'after_opaque' | 'after_blended' | 'before_hud';
    sage_tape_mode: 'idle' | 'recording' | 'replaying' | 'finished' | 'failed';
    sage_exit_code: 'ok' | 'failed' | 'usage';
    sage_binding_kind: 'default' | 'trigger' | 'toggle' | 'value';
    sage_edge: 'both' | 'press' | 'release';
    sage_direction: 'right' | 'left' | 'up' | 'down';
    sage_device_kind: 'keyboard' | 'gamepad' | 'touch';
    sage_device_event_kind: 'control' | 'motion' | 'pointer' | 'wheel' | 'text' | 'touch' | 'touch_end' | 'gamepad_added' | 'gamepad_removed' | 'focus_lost' | 'pointer_lock';
    sage_light_kind: 'point' | 'spot' | 'directional';
    sage_tone_mapping: 'neutral' | 'filmic' | 'none';
    sage_antialiasing: 'msaa' | 'fxaa' | 'none';
    sage_keep: 'world' | 'local';
    sage_shape_kind: 'box' | 'sphere' | 'capsule' | 'cylinder' | 'hull' | 'mesh' | 'compound';
    sage_motion: 'dynamic' | 'kinematic' | 'static';
    sage_joint_kind: 'fixed' | 'hinge' | 'slider' | 'distance';
    sage_motor: 'off' | 'velocity' | 'position';
    sg_reload_state: 'idle' | 'loading' | 'done' | 'failed' | 'restart';
    sg_quality: 'auto' | 'low' | 'medium' | 'high';
}

// The words of each enum that counts from zero, by value.
export const SAGE_STATUS = ['ok', 'memory', 'limit', 'invalid', 'not_found', 'exists', 'refused', 'callback', 'corrupt', 'mismatch', 'diverged', 'io', 'unsupported'] as const;
export const SAGE_LOG_LEVEL = ['default', 'debug', 'info', 'warning', 'error', 'none'] as const;
export const SAGE_ACTION_KIND = ['digital', 'analog', 'two_axis'] as const;
export const SAGE_REPLY = ['pass', 'consumed'] as const;
export const SAGE_REPLAY_RESULT = ['stepped', 'restored', 'needs_level', 'finished', 'failed'] as const;
export const SAGE_DROP_REASON = ['none', 'left', 'closed', 'timed_out', 'shutdown', 'kicked', 'replaced', 'full', 'denied', 'version', 'malformed', 'flooding', 'too_slow', 'diverged', 'failed', 'no_room'] as const;
export const SAGE_CLIENT_PHASE = ['before_rollback', 'after_rollback', 'before_step', 'after_step'] as const;
export const SAGE_CERTAINTY = ['predicted', 'confirmed'] as const;
export const SAGE_CLIENT_STATE = ['connecting', 'loading', 'syncing', 'playing', 'closed'] as const;
export const SAGE_RECEIPT = ['nothing', 'message', 'end'] as const;
export const SAGE_KIND = ['struct', 'bool', 'i8', 'i16', 'i32', 'i64', 'u8', 'u16', 'u32', 'u64', 'f32', 'f64', 'enum', 'id', 'string', 'vec2', 'vec3', 'vec4', 'quat'] as const;
export const SAGE_ASSET_KIND = ['auto', 'bytes', 'model', 'image'] as const;
export const SAGE_ASSET_STATE = ['loading', 'ready', 'failed'] as const;
export const SAGE_SOUND_PLACE = ['at_entity', 'at_position', 'everywhere'] as const;
export const SAGE_RIG_KIND = ['scene', 'fixed', 'follow', 'first_person', 'orbit'] as const;
export const SAGE_PANEL = ['stats', 'inspector', 'events', 'timeline', 'console'] as const;
export const SAGE_ALIGN = ['start', 'center', 'end'] as const;
export const SAGE_PASS_STAGE = ['after_opaque', 'after_blended', 'before_hud'] as const;
export const SAGE_TAPE_MODE = ['idle', 'recording', 'replaying', 'finished', 'failed'] as const;
export const SAGE_EXIT_CODE = ['ok', 'failed', 'usage'] as const;
export const SAGE_BINDING_KIND = ['default', 'trigger', 'toggle', 'value'] as const;
export const SAGE_EDGE = ['both', 'press', 'release'] as const;
export const SAGE_DIRECTION = ['right', 'left', 'up', 'down'] as const;
export const SAGE_DEVICE_KIND = ['keyboard', 'gamepad', 'touch'] as const;
export const SAGE_DEVICE_EVENT_KIND = ['control', 'motion', 'pointer', 'wheel', 'text', 'touch', 'touch_end', 'gamepad_added', 'gamepad_removed', 'focus_lost', 'pointer_lock'] as const;
export const SAGE_LIGHT_KIND = ['point', 'spot', 'directional'] as const;
export const SAGE_TONE_MAPPING = ['neutral', 'filmic', 'none'] as const;
export const SAGE_ANTIALIASING = ['msaa', 'fxaa', 'none'] as const;
export const SAGE_KEEP = ['world', 'local'] as const;
export const SAGE_SHAPE_KIND = ['box', 'sphere', 'capsule', 'cylinder', 'hull', 'mesh', 'compound'] as const;
export const SAGE_MOTION = ['dynamic', 'kinematic', 'static'] as const;
export const SAGE_JOINT_KIND = ['fixed', 'hinge', 'slider', 'distance'] as const;
export const SAGE_MOTOR = ['off', 'velocity', 'position'] as const;
export const SG_RELOAD_STATE = ['idle', 'loading', 'done', 'failed', 'restart'] as const;
export const SG_QUALITY = ['auto', 'low', 'medium', 'high'] as const;
