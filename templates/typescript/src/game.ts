// The game as a whole: its classes, its controls and its first level. The page, the server and the tests share it.
import type { Action, GameOptions } from '@sage-c/runtime';
import { Coin } from './coin';
import { Player, Visor } from './player';
import { Race } from './race';

declare module '@sage-c/runtime' {
    interface EventMap {
        'action:move': Action<'two_axis', { label: 'Move' }>;
        'action:jump': Action<'digital', { label: 'Jump' }>;
        'action:restart': Action<'digital', { label: 'Start again' }>;
    }
}

export const classes = { Coin, Player, Race, Visor };

export const options = {
    name: 'starter',
    firstLevel: 'level.yaml',
    bindings: [
        { action: 'move', control: 'KeyW', direction: 'up' },
        { action: 'move', control: 'KeyA', direction: 'left' },
        { action: 'move', control: 'KeyS', direction: 'down' },
        { action: 'move', control: 'KeyD', direction: 'right' },
        { action: 'move', control: 'ArrowUp', direction: 'up' },
        { action: 'move', control: 'ArrowLeft', direction: 'left' },
        { action: 'move', control: 'ArrowDown', direction: 'down' },
        { action: 'move', control: 'ArrowRight', direction: 'right' },
        { action: 'move', control: 'PadLeftStick' },
        { action: 'move', control: 'TouchStick' },
        { action: 'jump', control: 'Space' },
        { action: 'jump', control: 'PadSouth' },
        { action: 'jump', control: 'TouchTap' },
        { action: 'restart', control: 'Enter' },
        { action: 'restart', control: 'PadStart' },
        { action: 'restart', control: 'TouchButton1' },
    ],
} satisfies GameOptions;
