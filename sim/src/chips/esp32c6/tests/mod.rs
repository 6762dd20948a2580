mod blocks;
mod table;
