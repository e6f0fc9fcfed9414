//! PNG files as screen words, masked sprites or runs.

use std::collections::HashMap;
use std::io::Cursor;

use hack_platform::{SCREEN_HEIGHT, SCREEN_WIDTH};
use hack_source::Diagnostic;

use crate::Build;
use crate::class::MAX_WORDS;
use crate::manifest::{self, Form, Preference};
use crate::pack::{Data, Shape};

/// The greatest width and height, in pixels.
const MAX_SIDE: u32 = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pixel {
    Black,
    White,
    Clear,
}

struct Image {
    width: usize,
    height: usize,
    pixels: Vec<Pixel>,
}

pub fn add(build: &mut Build, picture: &manifest::Picture) -> Result<(), Diagnostic> {
    let file = build.read(&picture.file)?;
    let image = Image::decode(&file.bytes).map_err(|reason| {
        build.error(&picture.file, format!("cannot use `{}` as a PNG picture: {reason}", file.name))
    })?;
    let [width, height] = tile_size(build, picture, &image)?;
    let tiles = image.pixels.len() / (width * height);
    let too_large =
        || build.error(&picture.file, format!("the picture takes more than {MAX_WORDS} words"));
    if tiles > MAX_WORDS {
        return Err(too_large());
    }
    let fold = match &picture.fold {
        None => None,
        Some(fold) if picture.form != Form::Runs => {
            return Err(build.error(fold, "`fold` goes with `form = \"runs\"`"));
        }
        Some(fold) if usize::from(*fold.get_ref()) > height => {
            return Err(build.error(fold, format!("the fold lies below all {height} rows")));
        }
        Some(fold) => Some(usize::from(*fold.get_ref())),
    };
    if let Some(prefer) = picture.prefer.as_ref().filter(|_| picture.form != Form::Bitmap) {
        return Err(build.error(prefer, "`prefer` goes with `form = \"bitmap\"`"));
    }
    let images = image.tiles(width, height);
    let words: Vec<i16> = match picture.form {
        Form::Runs => runs(images, tiles * width, |column| black_lists(column, fold)),
        Form::SpriteRuns => runs(images, tiles * width, sprite_lists),
        form => images.flat_map(|tile| tile.words(form)).collect(),
    };
    if words.len() > MAX_WORDS {
        return Err(too_large());
    }

    let span = build.span(&picture.name);
    let mut asset = build.classes.asset(picture.name.get_ref(), span, build.wanted)?;
    let (row, shape) = match picture.form {
        Form::Runs | Form::SpriteRuns => {
            let paired = fold.is_some() || picture.form == Form::SpriteRuns;
            (words.len(), Shape::Runs { columns: tiles * width, paired })
        }
        form => {
            // An array is made once and kept.
            let is_drawn = form == Form::Bitmap && asset.is_drawn;
            let stated = picture.prefer.as_ref().map(|prefer| *prefer.get_ref());
            let prefer = stated.or((!is_drawn).then_some(Preference::Size));
            (words.len() / (tiles * height), Shape::Pixels(prefer))
        }
    };
    let data = Data { words, width: row, shape };
    if data.is_drawn_in_parts() {
        asset.draw_part()?;
    }
    asset.array(data)?;
    asset.constant("Width", "A tile's width in pixels.", width)?;
    asset.constant("Height", "A tile's height in pixels.", height)?;
    asset.constant("Tiles", "The number of tiles.", tiles)?;
    if picture.form == Form::Bitmap { asset.draw() } else { Ok(()) }
}

/// The words of the screen that a PNG file shows, or why it shows none. Clear pixels are white.
pub fn screen_of_png(bytes: &[u8]) -> Result<Vec<u16>, String> {
    let image @ Image { width, height, .. } = Image::decode(bytes)?;
    if (width, height) != (SCREEN_WIDTH, SCREEN_HEIGHT) {
        let screen = format!("{SCREEN_WIDTH}x{SCREEN_HEIGHT}");
        return Err(format!("it is {width}x{height}, and the screen is {screen}"));
    }
    Ok(image.words(Form::Bitmap).into_iter().map(i16::cast_unsigned).collect())
}

fn tile_size(
    build: &Build,
    picture: &manifest::Picture,
    image: &Image,
) -> Result<[usize; 2], Diagnostic> {
    let Some(tile) = &picture.tile else { return Ok([image.width, image.height]) };
    let [width, height] = tile.get_ref().map(usize::from);
    if image.width.is_multiple_of(width) && image.height.is_multiple_of(height) {
        return Ok([width, height]);
    }
    let whole = format!("{}x{}", image.width, image.height);
    Err(build
        .error(tile, format!("a picture of {whole} cannot be cut into tiles of {width}x{height}")))
}

impl Image {
    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let describe = |error: png::DecodingError| error.to_string();
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let (width, height) = decoder.read_header_info().map_err(describe)?.size();
        if width.max(height) > MAX_SIDE {
            return Err(format!("it is {width}x{height}, and the limit is {MAX_SIDE}x{MAX_SIDE}"));
        }
        let mut reader = decoder.read_info().map_err(describe)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut samples).map_err(describe)?;
        let pixels = samples[..frame.buffer_size()].chunks(frame.color_type.samples());
        Ok(Self {
            width: frame.width as usize,
            height: frame.height as usize,
            pixels: pixels.map(Pixel::from_samples).collect(),
        })
    }

    /// The tiles, in reading order.
    fn tiles(&self, width: usize, height: usize) -> impl Iterator<Item = Self> {
        self.pixels.chunks(self.width * height).flat_map(move |band| {
            (0..self.width).step_by(width).map(move |left| {
                let rows = band.chunks(self.width).flat_map(|row| &row[left..left + width]);
                Self { width, height, pixels: rows.copied().collect() }
            })
        })
    }

    /// Row by row, 16 pixels a word. A sprite has before each word a mask of what shows through.
    fn words(&self, form: Form) -> Vec<i16> {
        let mut words = Vec::new();
        for pixels in self.pixels.chunks(self.width).flat_map(|row| row.chunks(16)) {
            let bits = |wanted: fn(&Pixel) -> bool| {
                pixels.iter().rev().fold(0, |word, pixel| word << 1 | i16::from(wanted(pixel)))
            };
            if form == Form::Sprite {
                words.push(!bits(|pixel| *pixel != Pixel::Clear));
            }
            words.push(bits(|pixel| *pixel == Pixel::Black));
        }
        words
    }
}

impl Pixel {
    fn from_samples(samples: &[u8]) -> Self {
        let brightness = match *samples {
            [_, alpha] | [_, _, _, alpha] if alpha < 128 => return Self::Clear,
            [red, green, blue, ..] => {
                (299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue)) / 1000
            }
            _ => u32::from(samples[0]),
        };
        if brightness < 128 { Self::Black } else { Self::White }
    }
}

/// An index of the columns, then each different column's `lists_of`.
fn runs(
    tiles: impl Iterator<Item = Image>,
    columns: usize,
    lists_of: impl Fn(&[Pixel]) -> Vec<i16>,
) -> Vec<i16> {
    let mut index = Vec::new();
    let mut lists: Vec<i16> = Vec::new();
    let mut known = HashMap::new();
    for tile in tiles {
        for x in 0..tile.width {
            let column: Vec<Pixel> = tile.pixels[x..].iter().step_by(tile.width).copied().collect();
            let place = known.entry(lists_of(&column)).or_insert_with_key(|list| {
                lists.extend(list);
                columns + lists.len() - list.len()
            });
            index.push(*place as i16);
        }
    }
    index.extend(lists);
    index
}

/// The black runs from the top, or from the fold upward and then downward.
fn black_lists(column: &[Pixel], fold: Option<usize>) -> Vec<i16> {
    let black = |pixel: &Pixel| *pixel == Pixel::Black;
    let (above, below) = column.split_at(fold.unwrap_or(0));
    let upward = fold.map(|_| list(above.iter().rev().map(black)));
    [upward.unwrap_or_default(), list(below.iter().map(black))].concat()
}

/// The runs that are not clear, then the black ones.
fn sprite_lists(column: &[Pixel]) -> Vec<i16> {
    let solid = list(column.iter().map(|pixel| *pixel != Pixel::Clear));
    [solid, black_lists(column, None)].concat()
}

/// The number of runs of `true`, then where each starts and where it has ended.
fn list(pixels: impl Iterator<Item = bool>) -> Vec<i16> {
    let mut list = vec![0];
    let mut at = 0;
    for run in pixels.collect::<Vec<_>>().chunk_by(|a, b| a == b) {
        let end = at + run.len() as i16;
        if run[0] {
            list[0] += 1;
            list.extend([at, end]);
        }
        at = end;
    }
    list
}
