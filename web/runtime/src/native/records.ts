import type { Frame, LogLevel } from '../api/engine.js';
import type { Connection, JoinOptions } from '../api/multiplayer.js';
import type * as services from '../api/services.js';
import type { ActionInfo, Quat, Vec2, Vec3 } from '../api/values.js';
import type { Pointer } from './functions.js';

type Text = string | null;

/** The engine's structs, as platform/web/src/records.c describes them. */
export interface Records {
    sg_web_options: {
        display: boolean;
        checkDeterminism: boolean;
        hasSeed: boolean;
        seed: bigint;
        logLevel: LogLevel;
        quality: services.Quality;
        resolutionScale: number;
    };
    sg_web_host: { engine: Pointer; renderer: Pointer };
    sage_error: { status: number; message: string };
    sage_writer: { data: Pointer; size: number };
    sage_vec2: Vec2;
    sage_vec3: Vec3;

    sage_class: { name: string; behaviors: Pointer };
    sage_behavior: { name: string; state: Pointer; operations: Pointer };
    sage_operation: { name: string; arguments: Pointer; result: Pointer };
    sage_event_type: { name: string; payload: Pointer; action: Pointer };
    sage_action: { name: string; kind: ActionInfo['kind']; label: Text };

    sage_event: {
        type: Pointer;
        payload: Pointer;
        sender: number;
        target: number;
        senderName: Text;
        targetName: Text;
    };
    sage_token: { bus: Pointer; number: bigint };
    sage_failure: { status: number; event: Text; subscriber: Text; message: string };
    sage_entity: { sim: Pointer; id: number };
    sage_ref: { id: number; serial: bigint; sim: bigint };
    sage_override: { value: Pointer; size: number; offset: number; behavior: Pointer };
    sage_query: { tag: Text; className: Text; name: Text; behavior: Pointer };

    sage_frame: Frame;
    sage_tape: Pick<services.Recording, 'mode' | 'position' | 'length' | 'unverified' | 'skipped'>;
    sage_camera: { position: Vec3; rotation: Quat };
    sage_pick: { entity: number; point: Vec3; normal: Vec3; distance: number };
    sage_file_read: { done: boolean; bytes: Pointer; size: number; expected: number };
    sage_display_size: { width: number; height: number; pixelRatio: number };
    sg_render_target: { width: number; height: number };
    sg_render_stats: services.RenderStats;

    sage_action_state: services.ActionState;
    sage_binding: Required<Omit<services.NewBinding, 'action' | 'context'>> & {
        action: Pointer;
        context: Text;
    };
    sage_label: { text: string };
    sage_device_change: { device: services.DeviceKind };
    sage_device_event: {
        // prettier-ignore
        kind:
            | 'control' | 'motion' | 'pointer' | 'wheel' | 'text' | 'touch' | 'touchEnd' | 'gamepadAdded'
            | 'gamepadRemoved' | 'focusLost' | 'pointerLock';
        control: Text;
        x: number;
        y: number;
        id: number;
        repeat: boolean;
        text: string;
    };

    sg_web_join: JoinOptions;
    sage_client_stats: Omit<Connection, 'message'>;

    sage_save_desc: services.SaveOptions;
    sage_save_info: Omit<services.SaveInfo, 'savedAt' | 'status'> & { savedAt: bigint; status: number };
    sage_storage_change: { name: string; previous: Text; bytes: Pointer; size: number };

    sage_sound_desc: services.SoundOptions & { path: string; place: 'position' | 'everywhere' };
    sage_voice_mix: {
        gain: number;
        pitch: number;
        positional: boolean;
        direction: Vec3;
        loop: boolean;
        paused: boolean;
    };
}

export type RecordName = keyof Records;
