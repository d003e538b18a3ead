// Moves the browser's own focus through a menu, so that keys, gamepads, mice and screen readers all agree.
import { useSage, useSageAction } from '@sage-c/vue';
import type { Ref } from 'vue';

const CONTROLS = 'button:enabled, input';

export interface Navigation {
    readonly focusFirst: () => void;
    /** For the capture phase. */
    readonly onClick: (event: MouseEvent) => void;
    readonly onKeydown: (event: KeyboardEvent) => void;
    readonly onPointermove: (event: PointerEvent) => void;
}

export function useNavigation(menu: Readonly<Ref<HTMLElement | null>>): Navigation {
    const { input } = useSage();
    const controls = (): HTMLElement[] => [...(menu.value?.querySelectorAll<HTMLElement>(CONTROLS) ?? [])];
    const focused = (): HTMLElement | undefined => controls().find((each) => each === document.activeElement);
    let lastClicked: Element | null = null;

    function move(by: number): void {
        const all = controls();
        const from = all.findIndex((each) => each === document.activeElement);
        all.at(from < 0 ? 0 : (from + by) % all.length)?.focus();
    }

    function slide(by: number): void {
        const slider = focused();
        if (!(slider instanceof HTMLInputElement)) return;
        slider.stepUp(by);
        slider.dispatchEvent(new Event('input'));
        slider.dispatchEvent(new Event('change'));
    }

    // Keys reach the page's controls directly. A gamepad comes through the game's actions.
    const onPad = (act: () => void) => ({ onPress: () => input.device() === 'gamepad' && act() });
    useSageAction(
        'menu:up',
        onPad(() => move(-1)),
    );
    useSageAction(
        'menu:down',
        onPad(() => move(1)),
    );
    useSageAction(
        'menu:left',
        onPad(() => slide(-1)),
    );
    useSageAction(
        'menu:right',
        onPad(() => slide(1)),
    );
    useSageAction(
        'menu:accept',
        onPad(() => focused()?.click()),
    );

    return {
        focusFirst: () => controls()[0]?.focus(),
        // The second half of a double click must not choose whatever the first has put under the pointer.
        onClick(event) {
            const control = (event.target as Element).closest(CONTROLS);
            if (event.detail > 1 && control !== lastClicked) event.stopPropagation();
            else lastClicked = control;
        },
        onKeydown(event) {
            if (event.repeat && event.key === 'Enter') event.preventDefault(); // nor must a held key
            if (input.capturing || (event.code !== 'ArrowUp' && event.code !== 'ArrowDown')) return;
            event.preventDefault();
            move(event.code === 'ArrowUp' ? -1 : 1);
        },
        onPointermove({ target }) {
            if (!input.capturing) (target as Element).closest<HTMLElement>(CONTROLS)?.focus();
        },
    };
}
