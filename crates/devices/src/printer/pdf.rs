//! Sheets of Letter paper with text and dots on them, as a PDF. Text stays text, in Courier, and a
//! page's dots are one picture.

use std::ops::Range;

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};

/// The unit of length is this part of an inch, in which every step of an Epson is whole.
pub const INCH: u32 = 2160;
pub const PRINT_WIDTH: u32 = 8 * INCH;
pub const PRINT_HEIGHT: u32 = 10 * INCH;

/// In points.
const PAPER: Rect = Rect { x1: 0.0, y1: 0.0, x2: 612.0, y2: 792.0 };
const LEFT_MARGIN: f32 = 18.0;
const TOP_MARGIN: f32 = 36.0;
const FONT_SIZE: f32 = 12.0;
/// From the top pin.
const BASELINE: f32 = 8.0;
/// The width of Courier's characters at that size.
const COURIER_WIDTH: u32 = INCH / 10;
const FONTS: [&str; 4] = ["Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"];

/// The picture has 360 pixels an inch, and room for a line that starts at the foot of the page.
const PIXEL: u32 = INCH / 360;
const PICTURE_WIDTH: u32 = PRINT_WIDTH / PIXEL;
const PICTURE_HEIGHT: u32 = (PRINT_HEIGHT + INCH / 4) / PIXEL;
const PICTURE: Name<'_> = Name(b"Dots");
const COMPRESSION: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style {
    pub width: u32,
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_underlined: bool,
}

/// Characters side by side.
struct Words {
    x: u32,
    y: u32,
    style: Style,
    codes: Vec<u8>,
}

impl Words {
    fn width(&self) -> u32 {
        self.style.width * self.codes.len() as u32
    }

    fn draw(&self, content: &mut Content) {
        let (x, y) = (LEFT_MARGIN + points(self.x), PAPER.y2 - TOP_MARGIN - points(self.y));
        let font = FONTS[usize::from(self.style.is_bold) + 2 * usize::from(self.style.is_italic)];
        let stretch = self.style.width as f32 / COURIER_WIDTH as f32;
        content.begin_text().set_font(Name(font.as_bytes()), FONT_SIZE);
        content.set_text_matrix([stretch, 0.0, 0.0, 1.0, x, y - BASELINE]);
        content.show(Str(&self.codes)).end_text();
        if self.style.is_underlined {
            content.rect(x, y - BASELINE - 2.0, points(self.width()), 0.6).fill_nonzero();
        }
    }
}

/// The page in the printer.
#[derive(Default)]
pub struct Sheet {
    text: Vec<Words>,
    /// Rows of bits, 1 for ink. Empty until there is a dot.
    dots: Vec<u8>,
}

/// A page that has come out, compressed.
pub struct Page {
    content: Vec<u8>,
    dots: Option<Vec<u8>>,
}

impl Sheet {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty() && self.dots.is_empty()
    }

    pub fn put_character(&mut self, x: u32, y: u32, code: u8, style: Style) {
        match self.text.last_mut() {
            Some(last) if (last.x + last.width(), last.y, last.style) == (x, y, style) => {
                last.codes.push(code);
            }
            _ => self.text.push(Words { x, y, style, codes: vec![code] }),
        }
    }

    pub fn put_dot(&mut self, across: Range<u32>, down: Range<u32>) {
        self.dots.resize((PICTURE_WIDTH / 8 * PICTURE_HEIGHT) as usize, 0);
        for y in down.start / PIXEL..(down.end / PIXEL).min(PICTURE_HEIGHT) {
            for x in across.start / PIXEL..(across.end / PIXEL).min(PICTURE_WIDTH) {
                self.dots[((y * PICTURE_WIDTH + x) / 8) as usize] |= 0x80 >> (x % 8);
            }
        }
    }

    pub fn finish(self) -> Page {
        let mut content = Content::new();
        self.text.iter().for_each(|words| words.draw(&mut content));
        let dots = (!self.dots.is_empty()).then(|| compress_to_vec_zlib(&self.dots, COMPRESSION));
        if dots.is_some() {
            let [width, height] = [PICTURE_WIDTH, PICTURE_HEIGHT].map(|it| points(it * PIXEL));
            let bottom = PAPER.y2 - TOP_MARGIN - height;
            content.transform([width, 0.0, 0.0, height, LEFT_MARGIN, bottom]).x_object(PICTURE);
        }
        Page { content: compress_to_vec_zlib(&content.finish(), COMPRESSION), dots }
    }
}

fn points(length: u32) -> f32 {
    length as f32 * 72.0 / INCH as f32
}

pub fn document(pages: &[Page]) -> Vec<u8> {
    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    let (catalogue, tree, fonts) = (next.bump(), next.bump(), FONTS.map(|it| (it, next.bump())));
    pdf.catalog(catalogue).pages(tree);
    for (name, id) in fonts {
        let mut font = pdf.type1_font(id);
        font.base_font(Name(name.as_bytes())).encoding_predefined(Name(b"WinAnsiEncoding"));
    }
    let mut ids = Vec::new();
    for Page { content, dots } in pages {
        let (id, content_id) = (next.bump(), next.bump());
        ids.push(id);
        pdf.stream(content_id, content).filter(Filter::FlateDecode);
        let picture_id = dots.as_ref().map(|dots| {
            let id = next.bump();
            let mut picture = pdf.image_xobject(id, dots);
            picture.width(PICTURE_WIDTH as i32).height(PICTURE_HEIGHT as i32);
            picture.image_mask(true).bits_per_component(1).decode([1.0, 0.0]);
            picture.filter(Filter::FlateDecode);
            id
        });
        let mut page = pdf.page(id);
        page.parent(tree).media_box(PAPER).contents(content_id);
        let mut resources = page.resources();
        resources.fonts().pairs(fonts.map(|(name, id)| (Name(name.as_bytes()), id)));
        resources.x_objects().pairs(picture_id.map(|id| (PICTURE, id)));
        resources.finish();
    }
    pdf.pages(tree).count(ids.len() as i32).kids(ids);
    pdf.finish()
}
