//! Equalities, and what functions demand and return, reach far. An edit must reach as far.

use ide::{File, WindowSize};
use itertools::Itertools;
use tests::dice::{for_seeds, pick};

use crate::program::{Program, arguments};

#[test]
fn an_edited_program_is_inferred_as_a_fresh_one() {
    for_seeds(12, |dice| {
        let intended = arguments(dice);
        let mut text = Program::random(dice, &intended).text;
        let mut file = File::open_with(ide::bundled_registry(), &text, WindowSize(*pick(dice, &[1, 300])));
        file.finish();
        for _ in 0..6 {
            // One argument takes the place of its twin.
            let twins = [("%v0,", "%v1,"), ("%v1,", "%v0,"), ("%v0 ", "%v1 "), ("%v1 ", "%v0 "), ("%v2,", "%v3,")];
            let uses = twins.iter().flat_map(|(old, new)| text.match_indices(old).map(move |(at, _)| (at, *new)));
            let Some((at, new)) = dice.choice(uses.collect_vec()) else { return };
            text.replace_range(at..at + new.len(), new);
            file.edit(at..at + new.len(), new, &text.as_str());
            file.finish();
            let fresh = File::checked(&text);
            assert_eq!(file.diagnostics(), fresh.diagnostics(), "in:\n{text}");
            for (at, _) in text.match_indices("\nreturn %") {
                let returned = at + "\nreturn %".len();
                assert_eq!(file.hover(returned), fresh.hover(returned), "in:\n{text}");
            }
        }
    });
}
