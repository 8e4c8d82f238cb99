-- Few records are ever revised, so scores can be counted without looking each record up.
CREATE INDEX revised_records ON records (revision) WHERE revision > 0;
