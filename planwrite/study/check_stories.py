"""The model-written stories of the attention checks.

Each is plainly about its own title, and makes sense in one order only.
"""

CHECK_STORIES = {
    "The Burnt Cake": (
        "Nora put a cake in the oven for her father. Then she fell asleep on the sofa. "
        "An hour later the smell of smoke woke her. She threw the burnt cake away. "
        "In the end she bought him one from the bakery."
    ),
    "The Missing Cat": (
        "One morning Omar could not find his cat. He searched the street all day. "
        "That night he heard a cry from the shed. He opened the door and the cat ran out. "
        "After that he always checked the shed before locking it."
    ),
    "A Flat Bicycle Tyre": (
        "Lena set off for work on her bicycle. Halfway there she rode over a nail. "
        "The tyre went flat at once. She patched it at the side of the road. "
        "She finally reached work an hour late."
    ),
    "Growing Tomatoes": (
        "In spring Paul planted some tomato seeds. Two weeks later green shoots came up. "
        "By July the plants were heavy with fruit. He picked every tomato in August. "
        "All winter he ate the sauce he had made from them."
    ),
    "The Driving Test": (
        "Mia took her first driving test in March. She hit the kerb and failed. "
        "So she practised parking for two months. At her second test she made no mistakes. "
        "She drove home with her new licence."
    ),
    "The Snowman": (
        "Theo woke to find the garden deep in snow. He ran outside and built a snowman. "
        "It stood there for three cold days. On the fourth day the sun melted it. "
        "Only its carrot nose was left on the grass."
    ),
    "A Bad Toothache": (
        "Rosa woke up with a toothache. She phoned the dentist straight away. "
        "That afternoon he found a hole in the tooth. He filled it in ten minutes. "
        "She went to bed with no pain at all."
    ),
    "The Fishing Trip": (
        "Ivan rowed out on the lake to fish. For hours nothing took his bait. "
        "At last a big trout pulled on the line. He hauled it into the boat and rowed back. "
        "That evening he grilled it for supper."
    ),
    "The Missed Train": (
        "Hana left home late for the morning train. She ran all the way to the station. "
        "The train pulled out just as she got there. She waited an hour for the next one. "
        "It brought her to the city at noon."
    ),
    "Painting the Fence": (
        "Carl saw that his fence needed painting. He went out and bought white paint. "
        "He began at the gate after breakfast. By sunset he had painted the last board. "
        "The next day it was dry and looked like new."
    ),
    "Learning to Swim": (
        "At six years old Zoe could not swim. Her mother signed her up for lessons. "
        "In the first one she only clung to the side. By the tenth she could cross the pool. "
        "Years later she became a swimming teacher."
    ),
    "The Leaking Roof": (
        "During a storm Dev noticed water dripping from the ceiling. He put a bucket under it. "
        "In the morning he called a roofer. She came and replaced two cracked tiles. "
        "The roof never leaked again."
    ),
    "The Marathon": (
        "In January Ada decided to run a marathon. She trained for six months. "
        "On the day of the race she started slowly. Five hours later she crossed the line. "
        "She hung the medal over her bed."
    ),
    "The Lost Wallet": (
        "Hugo dropped his wallet in the park. He only noticed when he got home. "
        "He went back to look, but it was gone. The next day a stranger brought it to his door. "
        "He thanked her and found all the money still inside."
    ),
    "Knitting a Scarf": (
        "Edith bought red wool to knit a scarf. She knitted a few rows every evening. "
        "After a month the scarf was finished. She wrapped it and sent it to her grandson. "
        "He wrote back that he wore it every day."
    ),
    "The Piano Recital": (
        "Felix was asked to play at a piano recital. He practised his piece for weeks. "
        "On the night he walked on stage with shaking hands. He played without a wrong note. "
        "When it was over he bowed and went home happy."
    ),
    "The Power Cut": (
        "Ines was reading when the power went off. She felt her way to the kitchen. "
        "There she found a candle and lit it. Two hours later the lights came back on. "
        "She blew the candle out and put it away."
    ),
    "A Kite in a Tree": (
        "Sam took his new kite to the hill. The wind lifted it high into the air. "
        "Then it dived and stuck in a tree. His sister climbed up and freed it. "
        "They carried it home with only a small tear."
    ),
    "The Job Interview": (
        "Priya applied for a job at a bank. A week later she was invited to an interview. "
        "She answered every question calmly. That evening the manager rang to offer her the job. "
        "She started the following Monday."
    ),
    "The Broken Window": (
        "Leo kicked his ball too hard in the yard. It smashed the neighbour's window. "
        "He knocked on her door and owned up. She asked him to pay for new glass. "
        "By the end of summer he had paid it all."
    ),
    "The Bird's Nest": (
        "In April a robin built a nest by Greta's door. Soon there were four eggs in it. "
        "Two weeks later the chicks hatched. They grew feathers and flew away. "
        "Greta took the empty nest down in autumn."
    ),
    "A Bad Haircut": (
        "Marco asked the barber for a small trim. The barber misheard and cut nearly all of it. "
        "Marco gasped when he saw the mirror. He wore a hat for the next two months. "
        "At last his hair grew back and he took the hat off."
    ),
    "The Sandcastle": (
        "Yuki arrived at the beach with a bucket and spade. She built a sandcastle by the water. "
        "In the afternoon the tide came in. The waves washed the castle away. "
        "She left the beach planning a bigger one."
    ),
    "The Overdue Book": (
        "Walt borrowed a book from the library. It slid under his bed and he forgot it. "
        "A year later he found it while cleaning. He took it back and said he was sorry. "
        "The librarian laughed and let him off the fine."
    ),
    "Camping in the Forest": (
        "On Friday Bea drove to the forest to camp. She put up her tent before dark. "
        "She slept well under the pines for two nights. On Sunday she packed the tent away. "
        "She got home muddy and rested."
    ),
}
