// The C functions that the runtime calls, which platform/web/exports.txt must list. In WebAssembly's C calling
// convention a struct argument is a pointer to a copy, a struct result goes through a first pointer argument,
// and a 64-bit integer is a bigint.

/** An address in the game's memory. */
export type Pointer = number;
type P = Pointer;
type Status = number;
/** A C bool as it comes back. */
type Flag = number;

export interface Functions {
    malloc(size: number): P;
    free(block: P): void;

    sg_web_create(options: P, error: P): P;
    sg_web_destroy(host: P): void;
    sg_web_create_schema(error: P): P;
    sg_physics_has_classes(schema: P): Flag;
    sage_schema_destroy(schema: P): void;
    sg_web_name(): P;
    sg_web_data_path(index: number): P;
    sg_web_memory_in_use(): number;
    sg_web_subscribe(token: P, bus: P, id: P, subscriptions: P, callback: number): void;
    sg_web_add_callback(engine: P, eachStep: boolean, callback: number): bigint;
    sg_web_record_at(index: number): P;
    sg_web_visit(visit: P, context: P, name: P): void;

    sg_web_connect(engine: P, join: P, socket: P): Status;
    sg_web_reconnect(client: P, socket: P): Status;
    sage_engine_disconnect(engine: P): Status;
    sage_engine_client(engine: P): P;
    sage_client_get_stats(stats: P, client: P): void;
    sage_client_error(client: P): P;
    sage_client_bus(client: P, certainty: number): P;

    sage_write_bytes(writer: P, bytes: P, size: number): void;
    sage_writer_free(writer: P): void;
    sage_hash_value(hash: bigint, type: P, value: P): bigint;
    sage_schema_class_at(schema: P, index: number): P;
    sage_schema_event_at(schema: P, index: number): P;

    sage_bus_error(bus: P): P;
    sage_bus_schema(bus: P): P;
    sage_bus_emit(bus: P, event: P): Status;
    sage_bus_drain(bus: P): Status;
    sage_bus_failures(bus: P, count: P): P;
    sage_token_teardown(token: P): void;

    sage_sim_error(sim: P): P;
    sage_sim_tick(sim: P): bigint;
    sage_sim_hash(sim: P): bigint;
    sage_sim_step(sim: P): Status;
    sage_sim_spawn(entity: P, sim: P, className: P, id: P, overrides: P): void;
    sage_sim_resolve(entity: P, sim: P, ref: P): void;
    sage_sim_find(sim: P, query: P, ids: P, capacity: number): number;
    sage_sim_find_id(entity: P, sim: P, id: P): void;
    sage_sim_snapshot(sim: P, snapshot: P): Status;
    sage_sim_restore(sim: P, snapshot: P): Status;
    sage_snapshot_create(sim: P): P;
    sage_snapshot_destroy(snapshot: P): void;
    sage_snapshot_export(snapshot: P, writer: P, error: P): Status;
    sage_snapshot_import(snapshot: P, sim: P, bytes: P, size: number): Status;
    sage_snapshot_is_unverified(snapshot: P): number;

    sage_entity_ref(ref: P, entity: P): void;
    sage_entity_class(entity: P): P;
    sage_entity_chosen_id(entity: P): P;
    sage_entity_get(entity: P, behavior: P): P;
    sage_entity_set(entity: P, overrides: P): Status;
    sage_entity_call(entity: P, operation: P, argument: P, result: P): Status;
    sage_entity_despawn(entity: P): Status;
    sage_entity_add_tag(entity: P, tag: P): Status;
    sage_entity_remove_tag(entity: P, tag: P): Status;
    sage_entity_tag_at(entity: P, index: number): P;

    sage_engine_error(engine: P): P;
    sage_engine_fault(engine: P): P;
    sage_engine_bus(engine: P): P;
    sage_engine_sim(engine: P): P;
    sage_engine_input(engine: P): P;
    sage_engine_audio(engine: P): P;
    sage_engine_start(engine: P): Status;
    sage_engine_stop(engine: P): Status;
    sage_engine_pause(engine: P): Status;
    sage_engine_resume(engine: P): Status;
    sage_engine_is_running(engine: P): Flag;
    sage_engine_is_paused(engine: P): Flag;
    sage_engine_step_once(engine: P): void;
    sage_engine_set_time_scale(engine: P, scale: number): Status;
    sage_engine_frame(engine: P, elapsed: number): Status;
    sage_engine_remove_callback(engine: P, handle: bigint): void;
    sage_engine_set_rewinding(engine: P, on: boolean): void;
    sage_engine_is_rewinding(engine: P): Flag;
    sage_engine_rewind_left(engine: P): number;
    sage_engine_pick(engine: P, point: P, pick: P): Flag;
    sage_engine_camera(camera: P, engine: P): void;
    sage_engine_display_size(size: P, engine: P): void;
    sage_camera_project(camera: P, size: P, world: P, point: P): Flag;

    sage_engine_record(engine: P): Status;
    sage_engine_export_recording(engine: P, writer: P): Status;
    sage_engine_replay(engine: P, bytes: P, size: number): Status;
    sage_engine_stop_tape(engine: P): Status;
    sage_engine_tape(tape: P, engine: P): void;

    sage_engine_level(engine: P): P;
    sage_engine_is_loading(engine: P, progress: P): Flag;
    sage_engine_is_level_loaded(engine: P, name: P): Flag;
    sage_engine_load_level(engine: P, name: P): Status;
    sage_engine_activate_level(engine: P, name: P): Status;
    sage_engine_change_level(engine: P, name: P, spawnPoint: P): Status;
    sage_engine_unload_level(engine: P, name: P): Status;

    sage_engine_save(engine: P, slot: P, desc: P): Status;
    sage_engine_load_save(engine: P, slot: P): Status;
    sage_engine_load_previous_save(engine: P, slot: P): Status;
    sage_engine_delete_save(engine: P, slot: P): Status;
    sage_engine_list_saves(engine: P, infos: P, capacity: number, count: P): Status;
    sage_engine_export_save(engine: P, desc: P, writer: P): Status;
    sage_engine_import_save(engine: P, bytes: P, size: number): Status;
    sage_engine_setting(engine: P, key: P): P;
    sage_engine_set_setting(engine: P, key: P, text: P): Status;

    sage_control_at(index: number): P;
    sage_control_device(control: P): number;
    sage_input_error(input: P): P;
    sage_input_action(state: P, input: P, player: number, action: P): void;
    sage_input_device(input: P, player: number): number;
    sage_input_is_pointer_locked(input: P): Flag;
    sage_input_switch_context(input: P, context: P, on: boolean): Status;
    sage_input_is_context_on(input: P, context: P): Flag;
    sage_input_assign(input: P, device: number, gamepad: number, player: number): Status;
    sage_input_label(label: P, input: P, control: P): void;
    sage_input_prompt(label: P, input: P, player: number, action: P): void;
    sage_input_binding_at(input: P, index: number): P;
    sage_input_bind(input: P, binding: P): Status;
    sage_input_unbind(input: P, index: number): Status;
    sage_input_rebind(input: P, index: number, control: P): Status;
    sage_input_reset_bindings(input: P): Status;
    sage_input_conflicts(input: P, index: number, control: P, indices: P, capacity: number): number;
    sage_input_capture(input: P, index: number): Status;
    sage_input_cancel_capture(input: P): void;
    sage_input_is_capturing(input: P): Flag;
    sage_input_is_typing(input: P): Flag;
    sage_input_export_bindings(input: P, writer: P): Status;
    sage_input_import_bindings(input: P, json: P, size: number): Status;
    sage_input_feed(input: P, event: P): Status;
    sg_input_note_pointer(input: P, isFinger: boolean): void;

    sage_audio_error(audio: P): P;
    sage_audio_play(audio: P, sound: P): bigint;
    sage_audio_play_music(audio: P, sound: P): bigint;
    sage_audio_is_playing(audio: P, voice: bigint): Flag;
    sage_audio_stop(audio: P, voice: bigint, fade: number): Status;
    sage_audio_set_volume(audio: P, channel: P, volume: number): Status;
    sage_audio_set_muted(audio: P, channel: P, muted: boolean): Status;
    sage_audio_volume(audio: P, channel: P): number;
    sage_audio_is_muted(audio: P, channel: P): Flag;
    sage_audio_channel_at(audio: P, index: number): P;

    sg_renderer_stats(stats: P, renderer: P): void;
    sg_renderer_quality(renderer: P): number;
    sg_renderer_set_quality(renderer: P, quality: number): void;
    sg_renderer_set_resolution_scale(renderer: P, scale: number): void;
    sg_renderer_context_lost(renderer: P): void;
}

/** As platform/web/debug-exports.txt lists them. */
export interface DebugFunctions {
    sg_web_create_debug(engine: P, error: P): P;
    sage_debug_destroy(debug: P): void;
    sage_debug_error(debug: P): P;
    sage_debug_run(debug: P, line: P): Status;
    sg_debug_report(debug: P, writer: P): Status;
    sg_input_lend_pointer(input: P, lent: boolean): void;
    sage_debug_export_trace(debug: P, writer: P): Status;
}

/** What C calls, by its C name. None may throw, since that would unwind through C. */
export type Imports = Record<string, (...values: never[]) => unknown>;
