import { field, GameEntity, GameSimulationManager } from '@sage-c/core';

// prettier-ignore
const { sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, exp, expm1, log, log2, log10, log1p, cbrt } = Math;
const CONSTANTS = [Math.sin(0.3), Math.pow(1.1, 7.3), 1.7 ** 0.37, Math.cbrt(5)];

class Calculator extends GameEntity {
    constants = CONSTANTS;
    results = field.list(0, 32);
    deck = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
    override update() {
        this.deck.sort(() => Math.random() - 0.5);
        const [x, y] = [Math.random(), 10 * Math.random()];
        this.results = [
            ...[sin, cos, tan, atan, sinh, cosh, tanh, asinh, exp, expm1, log, log2, log10, log1p, cbrt].map(
                (each) => each(y),
            ),
            ...[
                asin(x),
                acos(x),
                atanh(x),
                acosh(1 + y),
                Math.atan2(x, y),
                Math.hypot(x, y, 1),
                Math.pow(y, x),
                x ** y,
            ],
        ];
    }
}

/** Of 2,000 results of each function that JavaScript leaves to the browser. */
export function hashOfArithmetic(): string {
    const sim = new GameSimulationManager({ Calculator });
    for (let i = 0; i < 2000; i++) sim.spawn('Calculator');
    sim.step();
    return sim.hash;
}
