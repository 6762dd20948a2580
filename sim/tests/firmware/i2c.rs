//! I2C's short cut for the bytes that a master writes.

use std::time::Duration;

use serde_json::json;
use shakedown_sim::{BoardSpec, Chip, Diagram, Network};

use crate::{Bench, bare, chip};

/// At uneven times: how often the picture has changed. And how often SCL was high.
fn watch_ticker(more_wires: &[[&str; 2]]) -> (Vec<u64>, usize) {
    let wires = [
        ["oled:VCC", "esp:3V3.1"],
        ["oled:GND", "esp:GND.1"],
        ["oled:SDA", "esp:0"],
        ["oled:SCL", "esp:1"],
    ];
    let wires = [&wires, more_wires].concat();
    let parts = json!([
        { "type": chip().devkit(), "id": "esp" },
        { "type": "board-ssd1306", "id": "oled" },
    ]);
    let text = json!({ "parts": parts, "connections": wires }).to_string();
    let board = BoardSpec {
        diagram: Diagram::parse(&text).unwrap(),
        ..bare("ticker")
    };
    let mut bench = Bench::new(board, Network::default());
    bench.wait_for("ticker: ready");
    let (world, mut highs) = (&mut bench.world, 0);
    world.board_mut(0).write_console(b"d");
    let look = |_| {
        let deadline = world.now() + Duration::from_nanos(7_013);
        world.run_until(deadline, None).unwrap();
        highs += usize::from(world.board(0).pin("esp", "1").unwrap() == Some(true));
        world.board(0).screen_revision("oled").unwrap()
    };
    ((0..8000).map(look).collect(), highs)
}

#[test]
fn a_display_gets_each_byte_when_it_would_edge_by_edge() {
    if chip() != Chip::Esp32c3 {
        return;
    }
    // Another pad on the line could see each edge.
    let (by_bursts, by_edges) = (watch_ticker(&[]), watch_ticker(&[["esp:1", "esp:3"]]));
    assert!(by_bursts.0 == by_edges.0 && by_edges.0.first() != by_edges.0.last());
    assert!(by_bursts.1 < by_edges.1 / 2);
}
