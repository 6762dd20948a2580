//! Composing a turn, from menus that the server's list of moves and players fills.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use battleship_rules::armada::wire::{Opponent, View};
use battleship_rules::armada::{BOARD, Kind, Move, Refusal};
use battleship_rules::{Cell, Name};

use super::names::janbucks;
use super::plan::Market;
use super::{Boards, Wish, board, notices};
use crate::games::words::count;
use crate::widgets::{Hints, Item, Menu, Outcome, page, steer};
use crate::{Canvas, Context, Key, tunes};

/// The rows that follow the moves on sale.
const EXTRAS: [Extra; 3] = [Extra::Boards, Extra::Orders, Extra::Send];

#[derive(Clone, Copy)]
enum Extra {
    Boards,
    Orders,
    Send,
}

const AIM_HINTS: Hints = Hints {
    keys: &[("2468", "move"), ("#", "add"), ("*", "back")],
    next: ("right", "down"),
    ok: ("add", "back"),
};

const SHIP_HINTS: Hints = Hints {
    keys: &[("2/8", "other ship"), ("#", "choose"), ("*", "back")],
    next: ("next ship", "previous"),
    ok: ("choose", "back"),
};

const ORDERS_HINTS: Hints = Hints {
    keys: &[("2/8", "move"), ("#", "remove"), ("*", "back")],
    next: ("down", "up"),
    ok: ("remove", "back"),
};

pub(super) enum Composer {
    Moves(Menu),
    Target(Kind, Menu),
    /// Stays open, for one shot or spy after another.
    Aim(Kind, Name, Cell),
    Ship(Kind, Menu),
    Orders(Menu),
    Boards(Boards),
}

impl Composer {
    pub fn new() -> Self {
        Self::Moves(Menu::new())
    }

    pub fn key(
        &mut self,
        key: Key,
        market: Market,
        moves: &mut Vec<Move>,
        ctx: &mut Context,
    ) -> Wish {
        let view = market.view;
        match self {
            Self::Moves(menu) => match menu.key(key, market.offers().len() + EXTRAS.len()) {
                Outcome::Pending => {}
                Outcome::Chosen(row) => return self.choose(row, market, moves),
                Outcome::Back => return Wish::Leave,
            },
            _ if key == Key::Back => *self = Self::new(),
            Self::Target(kind, menu) => {
                if let Outcome::Chosen(row) = menu.key(key, view.opponents.len()) {
                    *self = Self::aim(*kind, &view.opponents[row]);
                }
            }
            Self::Aim(kind, target, cursor) if key == Key::Confirm => {
                return wish(market.add(aimed(*kind, *target, *cursor), moves), ctx);
            }
            Self::Aim(_, _, cursor) => _ = steer(cursor, key, BOARD),
            Self::Ship(kind, menu) => {
                let ships = afloat(view);
                if let Outcome::Chosen(row) = menu.key(key, ships.len()) {
                    let added = market.add(ordered(*kind, ships[row]), moves);
                    return wish(added.map(|()| *self = Self::new()), ctx);
                }
            }
            Self::Orders(menu) => {
                if let Outcome::Chosen(row) = menu.key(key, moves.len()) {
                    moves.remove(row);
                }
            }
            Self::Boards(boards) => return boards.key(key, view),
        }
        Wish::Stay
    }

    fn choose(&mut self, row: usize, market: Market, moves: &[Move]) -> Wish {
        let Some(offer) = market.offers().get(row) else {
            *self = match EXTRAS[row - market.offers().len()] {
                Extra::Boards => Self::Boards(Boards::new()),
                Extra::Orders => Self::Orders(Menu::new()),
                Extra::Send => return Wish::Send,
            };
            return Wish::Stay;
        };
        if let Err(refusal) = market.afford(offer.price, moves) {
            return Wish::Refuse(notices::refusal(refusal));
        }
        *self = match (offer.kind, &market.view.opponents[..]) {
            (Kind::Shoot | Kind::Spy, [only]) => Self::aim(offer.kind, only),
            (Kind::Shoot | Kind::Spy, _) => Self::Target(offer.kind, Menu::new()),
            (Kind::Move | Kind::Halt | Kind::Heal, _) => Self::Ship(offer.kind, Menu::new()),
        };
        Wish::Stay
    }

    fn aim(kind: Kind, opponent: &Opponent) -> Self {
        Self::Aim(kind, opponent.name, Cell::default())
    }

    pub fn draw(&self, canvas: &mut Canvas, market: Market, moves: &[Move]) {
        let view = market.view;
        let money = janbucks(market.left(moves));
        match *self {
            Self::Moves(menu) => {
                let title = format!("Round {}", view.standing.round);
                menu.draw(canvas, &title, &money, &move_items(market, moves));
            }
            Self::Target(kind, menu) => {
                let item = |other: &Opponent| {
                    let note = format!("Aim at {}'s board.\n{}", other.name, board::tally(other));
                    Item::new(other.name.as_str()).note(note)
                };
                let items: Vec<_> = view.opponents.iter().map(item).collect();
                menu.draw(canvas, market.name(kind), &money, &items);
            }
            Self::Aim(kind, target, cursor) => {
                page(canvas, market.name(kind), &money, &AIM_HINTS);
                let opponent = view.opponents.iter().find(|other| other.name == target);
                board::draw_aim(canvas, opponent, moves, cursor);
            }
            Self::Ship(kind, menu) => {
                page(canvas, market.name(kind), &money, &SHIP_HINTS);
                let ships = afloat(view);
                if let Some(&ship) = ships.get(menu.selected(ships.len())) {
                    board::draw_choice(canvas, view, ship, moves);
                }
            }
            Self::Orders(_) if moves.is_empty() => {
                page(canvas, "Orders", &money, &Hints::BACK);
                board::caption(canvas, "No moves yet.", "");
            }
            Self::Orders(menu) => {
                let item = |&next: &Move| {
                    Item::new(market.describe(next)).value(market.cost(&[next]).to_string())
                };
                let items: Vec<_> = moves.iter().map(item).collect();
                menu.draw(canvas, "Orders", &money, &items);
                ORDERS_HINTS.draw(canvas);
            }
            Self::Boards(boards) => boards.draw(canvas, view, moves, market.left(moves)),
        }
    }
}

fn move_items(market: Market, moves: &[Move]) -> Vec<Item> {
    let offers = market.offers().iter().map(|offer| {
        let item = Item::new(&offer.name).value(janbucks(offer.price));
        item.note(&offer.description)
    });
    let extras = EXTRAS.map(|extra| match extra {
        Extra::Boards => Item::new("Boards").note("Look at your fleet and at the others' seas."),
        Extra::Orders => Item::new("Orders")
            .value(count(moves.len(), "move", "moves"))
            .note("Review this turn, or take a move back."),
        Extra::Send => Item::new("Send turn")
            .value(janbucks(market.cost(moves)))
            .note("What you do not spend, you keep.\nAfter ten minutes, you pass."),
    });
    offers.chain(extras).collect()
}

fn wish(added: Result<(), Refusal>, ctx: &mut Context) -> Wish {
    match added {
        Ok(()) => {
            ctx.play(tunes::ACCEPT);
            Wish::Stay
        }
        Err(refusal) => Wish::Refuse(notices::refusal(refusal)),
    }
}

/// The numbers of the ships that can take orders.
fn afloat(view: &View) -> Vec<u8> {
    let ships = (0..=u8::MAX).zip(&view.ships);
    let afloat = ships.filter(|(_, ship)| !ship.is_destroyed());
    afloat.map(|(number, _)| number).collect()
}

fn aimed(kind: Kind, target: Name, Cell { x, y }: Cell) -> Move {
    match kind {
        Kind::Spy => Move::Spy { x, y, target },
        _ => Move::Shoot { x, y, target },
    }
}

fn ordered(kind: Kind, ship: u8) -> Move {
    match kind {
        Kind::Move => Move::Move { ship },
        Kind::Halt => Move::Halt { ship },
        _ => Move::Heal { ship, points: 1 },
    }
}
