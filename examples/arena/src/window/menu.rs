//! A list to choose from. It is local: only the choice reaches the game, as an input.

use macroquad::prelude::*;

use super::style::{self, BACKGROUND, FAINT, HEIGHT, PANEL, WIDTH};

#[derive(Default)]
pub struct Menu {
    selected: usize,
}

impl Menu {
    /// Draws the menu over the picture, and returns the item that was chosen in this frame.
    pub fn show(&mut self, heading: &str, colour: Color, items: &[&str]) -> Option<usize> {
        let pressed = |keys: [KeyCode; 2]| keys.into_iter().any(is_key_pressed);
        if pressed([KeyCode::Down, KeyCode::S]) {
            self.selected = (self.selected + 1) % items.len();
        }
        if pressed([KeyCode::Up, KeyCode::W]) {
            self.selected = (self.selected + items.len() - 1) % items.len();
        }
        let mut is_chosen = pressed([KeyCode::Enter, KeyCode::KpEnter]);

        draw_rectangle(0.0, 0.0, WIDTH, HEIGHT, BACKGROUND.with_alpha(0.66));
        style::centred(heading, 260.0, 96, colour);
        for (index, item) in items.iter().enumerate() {
            let area = Rect::new(WIDTH / 2.0 - 200.0, 340.0 + 56.0 * index as f32, 400.0, 48.0);
            if area.contains(style::pointer()) {
                let is_clicked = is_mouse_button_pressed(MouseButton::Left);
                if is_clicked || mouse_delta_position() != Vec2::ZERO {
                    self.selected = index;
                }
                is_chosen |= is_clicked;
            }
            let is_selected = index == self.selected;
            if is_selected {
                draw_rectangle(area.x, area.y, area.w, area.h, PANEL);
                draw_rectangle_lines(area.x, area.y, area.w, area.h, 2.0, FAINT);
            }
            style::centred(item, area.y + 32.0, 32, if is_selected { WHITE } else { FAINT });
        }
        is_chosen.then_some(self.selected)
    }
}
